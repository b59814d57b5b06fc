// Branches that have only ever gone one way, and functions that were never called, with what each hides.
#include "analysis/bytecode/paths.h"
#include "blocked/behind.h"
#include "blocked/examiner.h"
#include "blocked/operands.h"
#include "oracle/sites.h"

enum { WORK = 200000, SHOWN = 20, LEAST_INSTRUCTIONS = 8 };

// A branch in one context of internal calls.
typedef struct Candidate {
    const Branch *branch; // the first search's
    bool jumps;
    uint32_t other; // the pc of the side that it has not taken
    const ContractCoverage *covered;
    Witness witness;
    size_t record; // of the call that fails there
    BlockedCode code;
} Candidate;

typedef VECTOR(Candidate) Candidates;

// Empty if any search has taken both sides.
static Sequence nearest_of_all(Arena *arena, const Examiner *examiner, const Branch *branch) {
    Sequence nearest = {0};
    uint32_t distance = UINT32_MAX;
    FOR_EACH (search, examiner->ended) {
        const MapValue *known = map_find(&search_sandbox(*search)->vm->feedback.branches_by_key, branch->key);
        const Branch *own = known ? known->pointer : NULL;
        if (own && (own->covered | branch->covered) == SIDE_BOTH) return (Sequence){0};
        Sequence sequence = own ? search_nearest(arena, *search, own) : (Sequence){0};
        if (!sequence.count || (nearest.count && own->nearest >= distance)) continue;
        nearest = sequence;
        distance = own->nearest;
    }
    return nearest;
}

static Candidates list_candidates(Arena *arena, const Examiner *examiner, const Coverage *coverage) {
    Candidates candidates = {0};
    Map families = {0};
    const Subject *subject = examiner->sandbox->subject;
    FOR_EACH (covered, coverage)
        if (covered->contract && !subject_is_set_up_by(subject, covered->contract) &&
            map_add(&families, covered->code.family))
            map_at(&families, covered->code.family)->pointer = covered;
    FOR_EACH (item, &examiner->sandbox->vm->feedback.branches) {
        const Branch *branch = *item;
        const MapValue *family = map_find(&families, branch->family);
        const ContractCoverage *covered = family ? family->pointer : NULL;
        if (!covered || branch->is_flag || branch->pc >= covered->extent || !covered->marks[branch->pc] ||
            (branch->covered != SIDE_FALL && branch->covered != SIDE_JUMP))
            continue;
        // The dispatcher hides only functions that nothing calls, which are listed as such.
        if (span_is_contract(source_map_at(covered->contract->runtime_map, branch->pc))) continue;
        bool jumps = branch->covered == SIDE_JUMP;
        uint32_t sides[] = {branch->pc + 1, branch_target(&covered->code, branch->pc)}, other = sides[!jumps];
        if (!sides[1] || other >= covered->extent || paths_only_fail(&covered->code, other, NULL)) continue;
        bool fails = paths_only_fail(&covered->code, sides[jumps], NULL);
        Sequence nearest = fails || !covered->marks[other] ? nearest_of_all(arena, examiner, branch) : (Sequence){0};
        if (nearest.count)
            vector_push(&candidates, (Candidate){branch, jumps, other, covered, .witness.sequence = nearest,
                                                 .code.blockage = fails ? BLOCKED_BY_FAILURE : BLOCKED_BY_BRANCH});
    }
    map_free(&families);
    return candidates;
}

static Word gap_of(const Comparison *comparison) {
    Word gap = word_sub(comparison->left, comparison->right);
    return word_is_negative(gap) ? word_negate(gap) : gap;
}

// Of the latest logged run; or null.
static const Comparison *closest_at(const Examiner *examiner, const Candidate *candidate) {
    const Comparison *closest = NULL;
    FOR_EACH (comparison, &examiner->sandbox->vm->feedback.comparisons)
        if (comparison->branch == candidate->branch && (comparison->side == SIDE_JUMP) == candidate->jumps &&
            (!closest || word_less(gap_of(comparison), gap_of(closest))))
            closest = comparison;
    return closest;
}

// The branch may be met in the last call, or in any property.
static bool find_witness(Examiner *examiner, Candidate *candidate) {
    const Targets *properties = &examiner->sandbox->catalog.properties;
    for (size_t i = 0; i <= properties->count && examiner_has_work(examiner); i++) {
        candidate->witness.check = i ? arena_copy(&examiner->scratch, &properties->items[i - 1], sizeof(Target)) : NULL;
        if (!witness_prepare(examiner, candidate->witness)) return false;
        witness_finish(examiner, candidate->witness);
        if (closest_at(examiner, candidate)) return true;
    }
    return false;
}

// Notes where each open call, internal ones too, would have gone on if the branch had not failed.
typedef struct Unwinder {
    Observer observer;
    Sandbox *sandbox;
    const Coverage *coverage;
    Candidate *candidate;
    CodePlaces *places;
} Unwinder;

static void step(Observer *observer, const Frame *frame, const Step *done) {
    Unwinder *u = (Unwinder *)observer;
    const Branch *branch = u->candidate->branch;
    if (done->pc != branch->pc || frame->code->family != branch->family || done->opcode != OP_JUMPI ||
        word_is_zero(done->in[1]) == u->candidate->jumps)
        return;
    u->candidate->record = frame->record;
    u->places->count = 0;
    for (const Frame *open = frame; open >= frame - frame->depth; open--) {
        const Contract *contract =
            open->step && !opcode_is_create(open->message.opcode) ? sandbox_contract_of(u->sandbox, open->code) : NULL;
        const ContractCoverage *covered = contract ? &u->coverage->items[contract->index] : NULL;
        if (!covered || !covered->contract) continue;
        if (open != frame) behind_add_sequel(u->places, (CodePlace){covered, open->step->pc});
        for (uint32_t i = 0; i + opcode_info(open->step->opcode).pops < open->step->height; i++)
            if (code_is_destination(&covered->code, word_clamp(open->stack[i])))
                vector_push(u->places, (CodePlace){covered, (uint32_t)open->stack[i].limb[0]});
    }
}

static void measure(Examiner *examiner, Candidate *candidate, const Reached *reached, const Coverage *coverage) {
    CodePlaces places = {0};
    if (candidate->code.blockage == BLOCKED_BY_FAILURE) {
        Unwinder unwinder = {{.step = step}, examiner->sandbox, coverage, candidate, &places};
        if (!find_witness(examiner, candidate) || !witness_observe(examiner, candidate->witness, &unwinder.observer))
            return;
    }
    vector_push(&places, (CodePlace){candidate->covered, candidate->other});
    behind_measure(&examiner->blocked->arena, &candidate->code, reached, &places);
    vector_free(&places);
}

typedef struct Nearness {
    const Candidate *candidate;
    Word gap;
} Nearness;

static bool comes_as_near(Examiner *examiner, const Outcome *outcome UNUSED, void *context) {
    const Nearness *nearness = context;
    const Comparison *closest = closest_at(examiner, nearness->candidate);
    return closest && !word_less(nearness->gap, gap_of(closest));
}

static bool describe(Examiner *examiner, Candidate *candidate) {
    Obstacle *obstacle = &candidate->code.obstacle;
    *obstacle = (Obstacle){candidate->covered->contract, .pc = candidate->branch->pc};
    if (candidate->code.blockage == BLOCKED_BY_FAILURE)
        place_failure(examiner, obstacle, candidate->witness, candidate->record);
    else
        place_at(examiner, obstacle, source_map_at(obstacle->contract->runtime_map, obstacle->pc));
    if (!obstacle->function || !find_witness(examiner, candidate)) return false;
    Nearness nearness = {candidate, gap_of(closest_at(examiner, candidate))};
    candidate->witness = witness_shorten(examiner, candidate->witness, comes_as_near, &nearness);
    if (!witness_prepare(examiner, candidate->witness)) return false;
    witness_finish(examiner, candidate->witness);
    obstacle->operands = operands_text(&examiner->blocked->arena, examiner->sandbox, closest_at(examiner, candidate));
    place_witness(examiner, obstacle, candidate->witness);
    return true;
}

static int most_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    int order = behind_compare(&a->code, &b->code);
    if (order || a->branch->nearest == b->branch->nearest)
        return order ?: (int)a->branch->index - (int)b->branch->index;
    return a->branch->nearest < b->branch->nearest ? -1 : 1;
}

static bool matters(const BlockedCode *code, const Contract *contract) {
    return contract->runtime_map ? code->lines.count : code->instructions >= LEAST_INSTRUCTIONS;
}

// A getter that nothing calls hides nothing, and a function of a mock or a harness is not under test.
static void add_uncalled(Examiner *examiner, const Reached *reached) {
    CodePlaces places = {0};
    FOR_EACH (entrance, &reached->entrances) {
        const Contract *contract = entrance->covered->contract;
        if (entrance->abi->mutability <= ABI_VIEW || contract_is_mock(contract) || contract->is_others) continue;
        BlockedCode code = {BLOCKED_UNCALLED, .obstacle = {contract, .pc = entrance->pc}};
        vector_push(&places, (CodePlace){entrance->covered, entrance->pc});
        behind_measure(&examiner->blocked->arena, &code, reached, &places);
        Span heading = site_own_span(site_of_heading((Site){contract, .pc = entrance->pc}, entrance->abi));
        code.obstacle.span = span_is_contract(heading) ? (Span){0} : heading;
        Text name = {0};
        text_add_printable(&name, contract->name);
        text_printf(&name, ".%s", entrance->abi->name);
        code.obstacle.function = text_finish(&name, &examiner->blocked->arena);
        if (matters(&code, contract)) vector_push(&examiner->blocked->list, code);
    }
    vector_free(&places);
}

void branches_examine(Examiner *examiner) {
    const Coverage *coverage = examiner->ended->coverage;
    Reached reached = reached_new(coverage);
    Arena arena = {0};
    Candidates candidates = list_candidates(&arena, examiner, coverage);
    examiner_allow(examiner, WORK);
    FOR_EACH (candidate, &candidates) measure(examiner, candidate, &reached, coverage);
    SORT(&candidates, most_first);

    examiner_allow(examiner, WORK);
    Map shown = {0}; // branches, each with the first line that it hides
    FOR_EACH (candidate, &candidates) {
        const BlockedCode *code = &candidate->code;
        uint64_t key = code->lines.count ? hash_mix((uintptr_t)code->lines.items->source, code->lines.items->offset)
                                         : hash_mix(candidate->branch->family, candidate->other);
        if (shown.count == (size_t)SHOWN * examiner->effort || !matters(code, candidate->covered->contract) ||
            map_find(&shown, key) || !describe(examiner, candidate))
            continue;
        map_add(&shown, key);
        vector_push(&examiner->blocked->list, *code);
    }
    add_uncalled(examiner, &reached);
    map_free(&shown);
    vector_free(&candidates);
    reached_free(&reached);
    arena_free(&arena);
}

#include "search/papers/survey.h"

enum { CALL_DEPTH = 3, REGION_LIMIT = 64, PLAN_COUNT_LIMIT = 64, DANGEROUS = 30 };

Survey survey_new(const Subject *subject) {
    Survey survey = {.subject = subject};
    survey.facts = ARENA_ARRAY(&survey.arena, Facts *, subject->project->contracts.count);
    survey.profiles = ARENA_ARRAY(&survey.arena, Profile, subject->functions.count);
    return survey;
}

void survey_free(Survey *survey) {
    for (size_t i = 0; survey->facts && i < survey->subject->project->contracts.count; i++)
        if (survey->facts[i]) facts_free(survey->facts[i]);
    map_free(&survey->by_family);
    arena_free(&survey->arena);
}

Footprint survey_footprint(const Contract *contract, Strings names) {
    Footprint footprint = {0};
    FOR_EACH (name, &names) footprint_add(&footprint, hash_mix(contract->index, hash_string(*name)));
    return footprint;
}

static void merge(Footprint *into, Footprint from) {
    for (size_t i = 0; i < COUNT_OF(from.bits); i++) into->bits[i] |= from.bits[i];
}

static void add_profile(Profile *into, const Profile *from) {
    merge(&into->reads, from->reads);
    merge(&into->writes, from->writes);
    into->complexity += from->complexity;
    for (size_t i = 0; i < DANGER_KIND_COUNT; i++) into->dangers[i] += from->dangers[i];
}

static Profile own_profile(const Function *function, const FunctionFacts *facts) {
    Profile profile = {facts,
                       survey_footprint(function->contract, facts->reads),
                       survey_footprint(function->contract, facts->writes),
                       facts->complexity,
                       {0}};
    FOR_EACH (danger, &facts->dangers) profile.dangers[danger->kind]++;
    return profile;
}

// A call is taken to reach each function with its selector, in any contract that has been met.
static void add_callees(const Survey *survey, Profile *profile, const FunctionFacts *caller, const Map *by_selector,
                        Map *seen, int depth) {
    FOR_EACH (selector, &caller->external_selectors) {
        if (!depth || !map_add(seen, *selector)) continue;
        const MapValue *found;
        for (uint64_t turn = 0; (found = map_find(by_selector, turn << 32 | *selector)); turn++) {
            const Function *callee = found->pointer;
            Profile own = own_profile(callee, survey->profiles[callee->id].facts);
            add_profile(profile, &own);
            add_callees(survey, profile, own.facts, by_selector, seen, depth - 1);
        }
    }
}

static void link_profiles(Survey *survey) {
    Map by_selector = {0}, seen = {0};
    FOR_EACH (function, &survey->subject->functions) {
        uint64_t key = function->abi->selector;
        if (!survey->profiles[function->id].facts) continue;
        while (map_find(&by_selector, key)) key += 1ull << 32;
        map_at(&by_selector, key)->pointer = (void *)function;
    }
    FOR_EACH (function, &survey->subject->functions) {
        Profile *profile = &survey->profiles[function->id];
        if (!profile->facts) continue;
        *profile = own_profile(function, profile->facts);
        map_clear(&seen);
        add_callees(survey, profile, profile->facts, &by_selector, &seen, CALL_DEPTH);
    }
    map_free(&by_selector);
    map_free(&seen);
}

static void add_contract(Survey *survey, ContractCoverage *covered) {
    const Contract *contract = covered->contract;
    Facts *facts = survey->facts[contract->index] = facts_new(survey->subject->project, contract, &covered->code);
    map_at(&survey->by_family, covered->code.family)->pointer = covered;
    covered->flow = facts->flow;
    Functions functions = subject_functions(survey->subject, contract);
    for (size_t i = 0; i < facts->functions.count; i++)
        survey->profiles[functions.items[i + 1].id].facts = &facts->functions.items[i];
}

bool survey_update(Survey *survey, Sandbox *sandbox, Coverage *coverage) {
    bool has_news = false;
    for (; survey->instances_seen < sandbox->catalog.instances.count; survey->instances_seen++) {
        const Instance *instance = &sandbox->catalog.instances.items[survey->instances_seen];
        if (!instance->contract || survey->facts[instance->contract->index]) continue;
        add_contract(survey, coverage_of(coverage, instance->contract, instance->code));
        has_news = true;
    }
    if (has_news) link_profiles(survey);
    return has_news;
}

// Rises from 0 towards 100, and is half way at `half`.
static float saturate(float amount, float half) {
    return 100 * amount / (amount + half);
}

float profile_vulnerability(const Profile *profile) {
    static const float weights[] = {
        [DANGER_PAYMENT] = 3,      [DANGER_CALL] = 1,   [DANGER_DELEGATECALL] = 4,   [DANGER_SELFDESTRUCT] = 4,
        [DANGER_ASSERTION] = 1.5f, [DANGER_ORIGIN] = 1, [DANGER_BLOCK_VALUE] = 0.5f,
    };
    float sum = 0;
    for (size_t i = 0; i < DANGER_KIND_COUNT; i++) sum += weights[i] * (float)MIN(profile->dangers[i], 2);
    return saturate(sum, 6);
}

static float overlap(const Footprint *a, const Footprint *b) {
    int shared = 0;
    for (size_t i = 0; i < COUNT_OF(a->bits); i++) shared += __builtin_popcountll(a->bits[i] & b->bits[i]);
    return (float)shared;
}

void survey_advise(const Survey *survey, const Sandbox *sandbox, Advice *advice) {
    Footprint watched = {0};
    FOR_EACH (property, &sandbox->catalog.properties) merge(&watched, survey->profiles[property->function->id].reads);
    FOR_EACH (target, &sandbox->catalog.targets) {
        const Function *function = target->function;
        const Profile *profile = &survey->profiles[function->id];
        float vulnerability = profile_vulnerability(profile);
        vector_push(&advice->ratings, (Rating){function, SCORE_COMPLEXITY, saturate((float)profile->complexity, 8)});
        vector_push(&advice->ratings, (Rating){function, SCORE_VULNERABILITY, vulnerability});
        vector_push(&advice->ratings,
                    (Rating){function, SCORE_INVARIANT, saturate(overlap(&profile->writes, &watched), 2)});
        FOR_EACH (before, &sandbox->catalog.targets) {
            if (vulnerability < DANGEROUS || advice->plans.count == PLAN_COUNT_LIMIT) break;
            if (footprints_meet(&survey->profiles[before->function->id].writes, &profile->reads))
                vector_push(&advice->plans, (Plan){{before->function, function}, 2, vulnerability, METHOD_NONE});
        }
    }
}

// What a block adds to the interest of reaching it. Code that only builds a revert's reason adds next to nothing.
static float interest_of(const Code *code, const FlowBlock *block) {
    float interest = 0.1f;
    for (uint32_t pc = block->start; pc <= block->last; pc += opcode_size(code->bytes.data[pc])) {
        uint8_t opcode = code->bytes.data[pc];
        bool acts = opcode == OP_SSTORE || opcode_is_call(opcode) || opcode_is_create(opcode) ||
                    opcode == OP_SELFDESTRUCT || (opcode >= OP_LOG0 && opcode <= OP_LOG4);
        interest += acts ? 2.f : opcode == OP_JUMPI || opcode == OP_SLOAD ? 1.f : 0.f;
    }
    return interest;
}

static bool ends_in_failure(const Flow *flow, const FlowBlock *block) {
    uint8_t last = flow->code->bytes.data[block->last];
    return last == OP_REVERT || last == OP_INVALID;
}

// True if the block fails, or calls a routine that does, or one that returns to a block that does.
static bool only_fails(const Flow *flow, const FlowBlock *block) {
    const Code *code = flow->code;
    for (uint32_t pc = block->start; pc <= block->last && code->bytes.data[block->last] == OP_JUMP;
         pc += opcode_size(code->bytes.data[pc])) {
        uint64_t label = opcode_is_push(code->bytes.data[pc]) ? word_clamp(code_pushed(code, pc)) : 0;
        if (code_is_destination(code, label) &&
            ends_in_failure(flow, &flow->blocks.items[flow_block_at(flow, (uint32_t)label)]))
            return true;
    }
    return ends_in_failure(flow, block);
}

static bool asserts_in(const Facts *facts, const FlowBlock *block) {
    FOR_EACH (function, &facts->functions)
        FOR_EACH (danger, &function->dangers)
            if (danger->kind == DANGER_ASSERTION && danger->pc >= block->start && danger->pc <= block->last)
                return true;
    return false;
}

float survey_promise(const Survey *survey, const Branch *branch) {
    const MapValue *known = map_find(&survey->by_family, branch->family);
    const ContractCoverage *covered = known ? known->pointer : NULL;
    if (!covered || branch->pc >= covered->extent) return 0;
    const Facts *facts = survey->facts[covered->contract->index];
    const Flow *flow = facts->flow;
    uint32_t region[REGION_LIMIT] = {flow_block_at(flow, branch->pc)};
    size_t count = 1;
    float interest = 0;
    for (size_t i = 0; i < count; i++) {
        FOR_EACH (next, &flow->blocks.items[region[i]].successors) {
            const FlowBlock *block = &flow->blocks.items[*next];
            bool is_new = block->start < covered->extent && !covered->marks[block->start] && count < REGION_LIMIT;
            for (size_t j = 0; j < count && is_new; j++) is_new = region[j] != *next;
            if (!is_new) continue;
            region[count++] = *next;
            interest += interest_of(flow->code, block);
            if (!i) interest += asserts_in(facts, block) ? 12.f : only_fails(flow, block) ? 0.f : 3.f;
        }
    }
    return saturate(interest, 4);
}

#include "mutation/judge.h"

#include "sandbox/print/names.h"
#include "search/search.h"

enum { REPLAY_CALLS = 6000, SEED_LIMIT = 12, SHOWN_LIMIT = 48, EXCUSE_LIMIT = 8 };

// It has no time for those that pay off late.
static const Components BRIEF_SEARCH_OFF = 1u << USE_ELITE | 1u << USE_SOLVER | 1u << USE_TRIMMING | 1u << USE_PLANNER |
                                           1u << USE_ENERGY | 1u << USE_TRADES | 1u << USE_SCENARIOS;

// One fault, under one suite.
typedef struct Trying {
    Judge *judge;
    const Reference *reference;
    Fault *fault;
    size_t index;
    Subject subject;
    Checker **original;
    Map excused; // how often each check has failed without the fault too
    atomic_bool is_caught;
} Trying;

static void catch_by(Trying *t, const char *contract, const char *function) {
    Text name = {0};
    text_add_printable(&name, contract);
    text_printf(&name, ".%s", function);
    t->fault->catcher = text_finish(&name, &t->fault->arena);
    t->fault->fate = FATE_CAUGHT;
    t->is_caught = true;
}

static bool weigh_failure(void *context, Sequence sequence, const Suspicion *suspicion) {
    Trying *t = context;
    MapValue *excuses = map_at(&t->excused, hash_mix(suspicion->kind, suspicion->function->id));
    if (t->is_caught || excuses->number == EXCUSE_LIMIT) return t->is_caught;
    Error never = {0}; // it has been set up before
    if (!*t->original) *t->original = checker_new(&t->reference->subject, t->reference->kinds, &never);
    error_free(&never);
    if (!*t->original || checker_shows(*t->original, sequence, suspicion))
        excuses->number++;
    else
        catch_by(t, suspicion->function->contract->name, suspicion->function->abi->name);
    return t->is_caught;
}

// 0 if its last call comes to the fault, 1 if another of its functions has done so, 2 if anything may show the fault,
// and else 3.
static unsigned distance_of(const Trying *t, const Map *functions, size_t index) {
    if (reference_hits(t->reference, t->index, index)) return 0;
    FOR_EACH (call, &t->reference->sequences.items[index])
        if (map_find(functions, call->function->id)) return 1;
    return t->reference->is_shared[t->index] ? 2 : 3;
}

typedef VECTOR(size_t) Indices;

// The nearest first.
static Indices choose_sequences(const Trying *t) {
    const Reference *reference = t->reference;
    Map functions = {0};
    for (size_t i = 0; i < reference->sequences.count; i++)
        if (reference_hits(reference, t->index, i))
            map_add(&functions, vector_last(&reference->sequences.items[i])->function->id);
    Indices chosen = {0};
    for (unsigned distance = 0; distance < 3; distance++)
        for (size_t i = 0; i < reference->sequences.count; i++)
            if (distance_of(t, &functions, i) == distance) vector_push(&chosen, i);
    map_free(&functions);
    return chosen;
}

static void replay(Trying *t, Checker *checker, Indices chosen) {
    uint64_t calls = 0;
    if (!t->subject.deployed.count && checker_run(checker, (Sequence){0}, weigh_failure, t)) return;
    FOR_EACH (index, &chosen) {
        Sequence sequence = t->reference->sequences.items[*index];
        calls += sequence.count - runner_seek(&checker->runner, sequence_before_last(sequence));
        if (calls > REPLAY_CALLS || checker_run(checker, sequence, weigh_failure, t)) return;
    }
}

// The shortest of the first few.
static void find_difference(Trying *t, Checker *checker, Indices chosen) {
    const Reference *reference = t->reference;
    Sequence shortest = {0};
    for (size_t i = 0; i < chosen.count &&
                       (i < SHOWN_LIMIT || (!shortest.count && reference_hits(reference, t->index, chosen.items[i])));
         i++) {
        Sequence sequence = reference->sequences.items[chosen.items[i]];
        if ((!shortest.count || sequence.count < shortest.count) &&
            checker_hash(checker, sequence) != reference->hashes[chosen.items[i]])
            shortest = sequence;
    }
    if (shortest.count) t->fault->steps = names_of_steps(&t->fault->arena, checker->sandbox, shortest);
}

static void note_suspicion(void *context, Sequence sequence, const Suspicion *suspicion) {
    weigh_failure(context, sequence, suspicion);
}

static void search_briefly(Trying *t, Indices chosen) {
    SearchOptions options = {.seed = hash_mix(t->judge->seed, t->fault->edit.span.offset),
                             .call_limit = t->judge->calls,
                             .stop = &t->is_caught,
                             .kinds = t->reference->kinds,
                             .disabled = BRIEF_SEARCH_OFF,
                             .on_suspicion = note_suspicion,
                             .context = t};
    Error error = {0};
    Search *search = search_new(&t->subject, &options, &error);
    size_t near = 0;
    while (near < chosen.count && reference_hits(t->reference, t->index, chosen.items[near])) near++;
    near = near ?: chosen.count;
    for (size_t i = 0; search && i < near; i += near / SEED_LIMIT + 1)
        search_restore(search, t->reference->sequences.items[chosen.items[i]]);
    for (bool goes_on = search && search_start(search, &error); goes_on;) goes_on = search_step(search);
    search_free(search);
    error_free(&error);
}

static void try_under(Trying *t) {
    Error error = {0};
    Checker *checker = checker_new(&t->subject, t->reference->kinds, &error);
    error_free(&error);
    if (!checker) {
        catch_by(t, t->subject.contract->name, "setUp");
        return;
    }
    Indices chosen = choose_sequences(t);
    replay(t, checker, chosen);
    if (!t->is_caught && !t->fault->steps.count) find_difference(t, checker, chosen);
    checker_free(checker);
    if (!t->is_caught && t->judge->calls) search_briefly(t, chosen);
    vector_free(&chosen);
}

void judge_fault(Judge *judge, Fault *fault, size_t index) {
    while (judge->originals.count < judge->references.count) vector_push(&judge->originals, NULL);
    for (size_t i = 0; i < judge->references.count && fault->fate < FATE_CAUGHT; i++) {
        const Reference *reference = &judge->references.items[i];
        if (!reference->is_reached[index]) continue;
        fault->fate = FATE_UNNOTICED;
        Trying trying = {judge, reference, fault, index, reference->subject, .original = &judge->originals.items[i]};
        trying.subject.patches = (Patches){fault->patches.items, fault->patches.count};
        try_under(&trying);
        map_free(&trying.excused);
    }
}

void judge_free(Judge *judge) {
    FOR_EACH (checker, &judge->originals) checker_free(*checker);
    vector_free(&judge->originals);
}

#include "mutation/reference.h"

#include "sandbox/setup/genesis.h"
#include "sandbox/transact.h"

enum { CHECKED_EVERY = 32, LEAST_GAS = 30000000, GAS_MARGIN = 4 };

static size_t row_size(const Reference *reference) {
    return reference->sequences.count / 8 + 1;
}

bool reference_hits(const Reference *reference, size_t fault, size_t sequence) {
    return reference->hits[fault * row_size(reference) + sequence / 8] >> sequence % 8 & 1;
}

// An exchange keeps each call once, so equal calls have the same data.
static int by_beginning(const void *left, const void *right) {
    const Sequence *a = left, *b = right;
    for (size_t i = 0; i < MIN(a->count, b->count); i++) {
        if (call_is_copy(&a->items[i], &b->items[i])) continue;
        uint64_t one = sequence_hash((Sequence){&a->items[i], 1}), other = sequence_hash((Sequence){&b->items[i], 1});
        if (one != other) return one < other ? -1 : 1;
    }
    return (a->count > b->count) - (a->count < b->count);
}

static uint8_t *mark_of(const Coverage *coverage, const Patch *patch) {
    const ContractCoverage *covered = &coverage->items[patch->contract->index];
    return covered->contract && patch->pc < covered->extent ? &covered->marks[patch->pc] : NULL;
}

static bool covers(const Coverage *coverage, const Fault *fault) {
    FOR_EACH (patch, &fault->patches)
        if (mark_of(coverage, patch) && *mark_of(coverage, patch)) return true;
    return false;
}

static void forget(const Coverage *coverage, const Faults *faults) {
    FOR_EACH (fault, faults)
        FOR_EACH (patch, &fault->patches)
            if (mark_of(coverage, patch)) *mark_of(coverage, patch) = 0;
}

// Gives the most gas that one used.
static int64_t run_checks(Sandbox *sandbox, Coverage *coverage) {
    CoverageObserver watcher;
    int64_t most = 0, limit = MIN((int64_t)sandbox->subject->rules.check_gas_limit, GAS_CEILING);
    coverage_start(&watcher, coverage, sandbox);
    for (size_t i = 0; i <= sandbox->catalog.properties.count; i++) {
        const Target *check = i ? &sandbox->catalog.properties.items[i - 1] : &sandbox->catalog.closing;
        Result result =
            check->function ? sandbox_check(sandbox, check->address, check->function->abi->prefix) : (Result){0};
        if (result.status == STATUS_SUCCESS) most = MAX(most, limit - result.gas_left);
    }
    coverage_stop(&watcher);
    return most;
}

// Gives the gas that its last call used.
static int64_t measure_sequence(Reference *reference, Checker *checker, size_t index, const Faults *faults,
                                Coverage *own) {
    Sequence sequence = reference->sequences.items[index];
    reference->hashes[index] = checker_hash(checker, sequence);
    if (checker->runner.calls.count != sequence.count || !sequence.count) return 0;
    runner_truncate(&checker->runner, sequence.count - 1);
    if (checker->runner.calls.count + 1 != sequence.count) return 0;
    CoverageObserver watcher;
    coverage_start(&watcher, own, checker->sandbox);
    Outcome outcome = runner_push(&checker->runner, vector_last(&sequence));
    coverage_stop(&watcher);
    for (size_t i = 0; i < faults->count; i++) {
        bool hits = covers(own, &faults->items[i]);
        reference->hits[i * row_size(reference) + index / 8] |= (uint8_t)(hits << index % 8);
        reference->is_reached[i] |= hits;
    }
    forget(own, faults);
    return outcome.status <= STATUS_REVERT ? outcome.gas_used : 0;
}

static bool note_broken(void *functions, Sequence sequence UNUSED, const Suspicion *suspicion) {
    map_add(functions, suspicion->function->id);
    return false;
}

static Strings list_broken(Reference *reference, Checker *checker) {
    Map functions = {0};
    FOR_EACH (sequence, &reference->sequences) checker_run(checker, *sequence, note_broken, &functions);
    const char **names = ARENA_ARRAY(&reference->arena, const char *, functions.count);
    size_t count = 0;
    FOR_EACH (function, &reference->subject.functions)
        if (map_find(&functions, function->id)) names[count++] = function->abi->name;
    map_free(&functions);
    return (Strings){names, count};
}

bool reference_measure(Reference *reference, const Faults *faults, const Coverage *coverage, Error *error) {
    Arena *arena = &reference->arena;
    SORT(&reference->sequences, by_beginning);
    reference->hashes = ARENA_ARRAY(arena, uint64_t, reference->sequences.count);
    reference->is_reached = ARENA_ARRAY(arena, bool, faults->count);
    reference->is_shared = ARENA_ARRAY(arena, bool, faults->count);
    reference->hits = arena_alloc(arena, faults->count * row_size(reference));
    Checker *checker = checker_new(&reference->subject, reference->kinds, error);
    if (!checker) return false;
    Coverage shared = coverage_new(reference->subject.project), own = coverage_new(reference->subject.project);
    sandbox_free(sandbox_new_covering(&reference->subject, &shared, NULL, error));
    int64_t gas = run_checks(checker->sandbox, &shared);
    for (size_t i = 0; i < reference->sequences.count; i++) {
        int64_t used = measure_sequence(reference, checker, i, faults, &own);
        int64_t checking = i % CHECKED_EVERY ? 0 : run_checks(checker->sandbox, &shared);
        gas = MAX(gas, MAX(used, checking));
    }
    for (size_t i = 0; i < faults->count; i++) {
        bool is_covered = covers(coverage, &faults->items[i]);
        reference->is_shared[i] = covers(&shared, &faults->items[i]) || (is_covered && !reference->is_reached[i]);
        reference->is_reached[i] |= reference->is_shared[i];
    }
    reference->broken = list_broken(reference, checker);
    // A fault may make a loop endless.
    Rules *rules = &reference->subject.rules;
    uint64_t ample = MAX(LEAST_GAS, (uint64_t)gas * GAS_MARGIN);
    rules->gas_limit = MIN(rules->gas_limit, ample);
    rules->check_gas_limit = MIN(rules->check_gas_limit, ample);
    coverage_free(&shared);
    coverage_free(&own);
    checker_free(checker);
    return true;
}

void reference_free(Reference *reference) {
    vector_free(&reference->sequences);
    arena_free(&reference->arena);
}

// The sequences are copied call by call, as the exchange keeps them, so that those which begin alike still share that.
void reference_take_sequences(Reference *reference, Exchange *exchange) {
    Map copies = {0};
    size_t cursor = 0;
    for (Shared shared; exchange_next(exchange, &reference->arena, &cursor, &shared);) {
        FOR_EACH (call, &shared.sequence) {
            MapValue *copy = map_at(&copies, sequence_hash((Sequence){call, 1}));
            if (!copy->pointer) copy->pointer = sequence_copy(&reference->arena, (Sequence){call, 1}).items;
            *call = *(const Call *)copy->pointer;
        }
        vector_push(&reference->sequences, shared.sequence);
    }
    map_free(&copies);
}

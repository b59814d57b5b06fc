#include "search/tally.h"

#include "analysis/bytecode/paths.h"
#include "base/file.h"
#include "oracle/oracle.h"
#include "sandbox/print/names.h"

enum { SAMPLING = 64 }; // so many failures are each looked at, and after those, one in so many

enum { EVICTION_LIMIT = 200 }; // each leaves a text behind in the arena

static Reason *reason_for(Tally *tally, uint64_t key, Arena *arena) {
    FOR_EACH (reason, &tally->reasons)
        if (reason->key == key) return reason;
    if (!tally->reasons.count) tally->reasons.items = ARENA_ARRAY(arena, Reason, REASON_LIMIT);
    Reason *place = &tally->reasons.items[tally->reasons.count];
    if (tally->reasons.count < REASON_LIMIT) {
        tally->reasons.count++;
    } else {
        // One that has been sampled at most once makes way.
        place = tally->reasons.items;
        FOR_EACH (reason, &tally->reasons) place = reason->count < place->count ? reason : place;
        if (place->count > SAMPLING || tally->evictions++ >= EVICTION_LIMIT) return NULL;
    }
    *place = (Reason){.key = key, .gas = INT64_MAX};
    return place;
}

// Views and cheatcodes come before and after what a handler is there to do.
static size_t last_that_matters(const Record *record) {
    size_t index = record->calls.count;
    while (--index) {
        const CallRecord *call = &record->calls.items[index];
        bool is_view = call->is_within_view || call->opcode == OP_STATICCALL;
        if (call->code_account && !call->code_account->native && (!is_view || call->status != STATUS_SUCCESS)) break;
    }
    return index;
}

static bool is_of_harness(Sandbox *sandbox, const CallRecord *call) {
    const Contract *contract = call->code ? sandbox_contract_of(sandbox, call->code) : NULL;
    return !sandbox->subject->rules.has_attacker && (!call->depth || (contract && !contract_has_own_code(contract)));
}

// Code often asks a contract something that it may not know, and the code under test may mean to catch a failure.
static bool is_to_blame(Sandbox *sandbox, const CallRecord *call, const CallRecord *caller) {
    if (call->status == STATUS_SUCCESS) return false;
    if (records_end_alike(call, caller)) return true;
    if (call->opcode == OP_STATICCALL) return caller->status != STATUS_SUCCESS && !caller->output_size;
    return caller->status != STATUS_SUCCESS || is_of_harness(sandbox, caller);
}

// The deepest call that is to blame on the way down to this one. `is_open` tells if the way may go on.
static size_t origin_above(Sandbox *sandbox, size_t index, bool *is_open) {
    const CallRecord *calls = sandbox->vm->record.calls.items, *call = &calls[index];
    *is_open = true;
    if (!index) return 0;
    size_t origin = origin_above(sandbox, call->parent, is_open);
    if (*is_open && is_to_blame(sandbox, call, &calls[call->parent])) return index;
    *is_open = *is_open && call->status == STATUS_SUCCESS && call->opcode == OP_CALL && is_of_harness(sandbox, call);
    return origin;
}

// A text or a custom error, whatever its arguments, tells a reason by itself. Any other needs its place.
static uint64_t key_of(const CallRecord *call, Bytes output) {
    uint32_t selector = call->output_selector;
    uint64_t key = hash_mix(call->status, selector), place = hash_mix(call->halt_pc, call->last_branch);
    if (call->code) place = hash_mix(place, call->code->family);
    if (selector != SELECTOR_ERROR && selector != SELECTOR_CHEATCODE_ERROR)
        return selector && selector != SELECTOR_PANIC ? key : hash_mix(key, place + call->output_tail);
    return hash_mix(key, output.size ? hash_bytes(output.data, output.size) : place);
}

static bool is_unwanted(const Call *call, const Outcome *outcome) {
    return outcome->status == STATUS_REVERT && !word_is_zero(call->value) &&
           call->function->abi->mutability != ABI_PAYABLE && !outcome->output.size;
}

FailureCause tally_cause(Sandbox *sandbox, const Outcome *outcome) {
    const Record *record = &sandbox->vm->record;
    size_t index = origin_above(sandbox, last_that_matters(record), &(bool){0});
    const CallRecord *origin = &record->calls.items[index];
    bool is_caught = !records_end_alike(origin, record->calls.items);
    uint64_t key = is_unwanted(sandbox->latest->call, outcome) ? 0
                   : is_caught                                 ? ~key_of(origin, (Bytes){0})
                                                               : key_of(origin, outcome->output);
    return (FailureCause){index, is_caught, key};
}

// True if the harness wanted that call to fail.
static bool is_expected(const Sandbox *sandbox, size_t origin) {
    const CallRecord *calls = sandbox->vm->record.calls.items, *call = &calls[origin];
    while (calls[call->parent].status != STATUS_SUCCESS) call = &calls[call->parent];
    const Code *code = calls[call->parent].code;
    return sandbox->latest->cheats.met_expected_revert || (code && paths_only_fail(code, call->pc + 1, &(Word){{1}}));
}

typedef struct Example {
    Sequence sequence;
    int64_t gas;
    Arena arena;
} Example;

Sequence tally_example(const FailureExamples *examples, const Function *function, const Reason *reason) {
    const MapValue *known = map_find(&examples->by_key, hash_mix(reason->key, function->id));
    return known ? ((const Example *)known->pointer)->sequence : (Sequence){0};
}

void tally_free_examples(FailureExamples *examples) {
    for (size_t i = 0; i < examples->by_key.capacity; i++) {
        Example *example = examples->by_key.entries[i].used ? examples->by_key.entries[i].value.pointer : NULL;
        if (example) arena_free(&example->arena);
        free(example);
    }
    map_free(&examples->by_key);
}

// It keeps the first, and any that gets clearly further.
static void note_example(FailureExamples *examples, const Runner *runner, uint64_t key, int64_t gas) {
    MapValue *known = map_at(&examples->by_key, hash_mix(key, vector_last(&runner->calls)->function->id));
    if (!known->pointer) known->pointer = NEW(Example);
    Example *example = known->pointer;
    if (example->sequence.count && gas <= 2 * example->gas) return;
    Arena scratch = {0};
    arena_free(&example->arena);
    example->sequence = sequence_copy(&example->arena, runner_slice(runner, &scratch));
    example->gas = gas;
    arena_free(&scratch);
}

void tally_add_place(Text *text, Span span) {
    if (!span.source) return;
    text_add(text, " (");
    text_add_printable(text, path_name(span.source->path));
    text_printf(text, ":%u)", source_line_at(span.source, span.offset));
}

static const char *describe(Arena *arena, Sandbox *sandbox, const Outcome *outcome, FailureCause cause) {
    if (is_unwanted(sandbox->latest->call, outcome)) return "it is not payable";
    const CallRecord *origin = &sandbox->vm->record.calls.items[cause.origin];
    const Contract *contract = origin->code ? sandbox_contract_of(sandbox, origin->code) : NULL;
    Span span = contract ? source_map_at(contract->runtime_map, origin->halt_pc) : (Span){0};
    Text text = {0};
    if (outcome->status == STATUS_SUCCESS)
        text_add(&text, "a call fails, and that is caught");
    else
        names_print_failure(&text, sandbox, outcome->status, outcome->output);
    if (!origin->output_size && (origin->status == STATUS_REVERT || origin->status == STATUS_INVALID) &&
        !span_is_contract(span))
        tally_add_place(&text, span);
    return text_finish(&text, arena);
}

void tally_failure(Tally *tally, FailureExamples *examples, const Runner *runner, const Outcome *outcome,
                   Arena *arena) {
    Sandbox *sandbox = runner->sandbox;
    if (outcome->status == STATUS_SUCCESS) {
        if (sandbox->subject->rules.has_attacker) return;
        size_t origin = tally_cause(sandbox, outcome).origin;
        if (!origin || is_expected(sandbox, origin)) return;
        tally->idle++;
    } else {
        tally->reverts++;
    }
    // A way to fail that is new may be very rare.
    uint64_t failures = tally->reverts + tally->idle;
    uint64_t weight = failures <= SAMPLING || sandbox->vm->feedback.opened.count ? 1
                      : hash_mix(0, failures) % SAMPLING                         ? 0
                                                                                 : SAMPLING;
    if (!weight) return;
    FailureCause cause = tally_cause(sandbox, outcome);
    Reason *reason = reason_for(tally, cause.key, arena);
    if (!reason) return;
    reason->count += weight;
    reason->is_caught = cause.is_caught;
    if (!reason->text) reason->text = describe(arena, sandbox, outcome, cause);
    // Any other failure uses all the gas.
    bool has_gas_left = sandbox->vm->record.calls.items[cause.origin].status == STATUS_REVERT;
    int64_t gas = has_gas_left ? outcome->gas_used : 0;
    reason->gas = MIN(reason->gas, gas);
    if (!sandbox->latest->call->function->opens) note_example(examples, runner, cause.key, gas);
}

static int commonest_first(const void *left, const void *right) {
    const Reason *a = left, *b = right;
    return a->count == b->count ? strcmp(a->text, b->text) : a->count < b->count ? 1 : -1;
}

void tally_add(Tally *tally, const Tally *more, Arena *arena) {
    tally->calls += more->calls;
    tally->reverts += more->reverts;
    tally->idle += more->idle;
    tally->is_target |= more->is_target;
    tally->is_check |= more->is_check;
    tally->is_reached |= more->is_reached;
    FOR_EACH (added, &more->reasons) {
        Reason *reason = reason_for(tally, added->key, arena);
        if (!reason) continue;
        Reason known = *reason;
        if (!known.obstacle) *reason = *added;
        reason->count = known.count + added->count;
        reason->gas = MIN(known.gas, added->gas);
        if (!known.obstacle) reason->text = arena_string(arena, added->text);
    }
    tally_sort(tally);
}

void tally_sort(Tally *tally) {
    SORT(&tally->reasons, commonest_first);
}

const char *tally_commonest_reason(const Tally *tally) {
    const Reason *commonest = NULL;
    FOR_EACH (reason, &tally->reasons)
        if (!commonest || reason->count > commonest->count) commonest = reason;
    return commonest ? commonest->text : NULL;
}

double tally_share(const Tally *tally, const Reason *reason) {
    uint64_t sampled = 0;
    FOR_EACH (other, &tally->reasons) sampled += other->count;
    return (double)reason->count / (double)MAX(sampled, tally->reverts + tally->idle);
}

uint64_t tally_successes(const Tally *tally) {
    uint64_t failures = tally->reverts + tally->idle, successes = tally->calls - failures;
    FOR_EACH (reason, &tally->reasons)
        if (reason->is_deliberate) successes += MAX((uint64_t)(tally_share(tally, reason) * (double)failures), 1);
    return MIN(successes, tally->calls);
}

static bool gets_further(const Reason *a, const Reason *b) {
    return a->passed == b->passed ? a->gas > b->gas : a->passed > b->passed;
}

const Reason *tally_chief_reason(const Tally *tally) {
    const Reason *chief = NULL;
    bool never_succeeds = tally_never_succeeds(tally);
    FOR_EACH (reason, &tally->reasons)
        if (!reason->is_deliberate &&
            (!chief || (never_succeeds ? gets_further(reason, chief) : reason->count > chief->count)))
            chief = reason;
    return chief;
}

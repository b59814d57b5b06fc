#include "search/tally.h"

#include "base/file.h"
#include "oracle/suite_rules.h"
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
    *place = (Reason){.key = key};
    return place;
}

// Where a failure that gives no reason began. Empty if it does give one.
static Span silent_origin(Sandbox *sandbox, const Outcome *outcome) {
    if (outcome->output.size || (outcome->status != STATUS_REVERT && outcome->status != STATUS_INVALID))
        return (Span){0};
    const Record *record = &sandbox->vm->record;
    const CallRecord *origin = &record->calls.items[suite_origin_of_failure(record)];
    const Contract *contract = origin->code ? sandbox_contract_of(sandbox, origin->code) : NULL;
    Span span = contract ? source_map_at(contract->runtime_map, origin->halt_pc) : (Span){0};
    return span_is_contract(span) ? (Span){0} : span;
}

void tally_failure(Tally *tally, Sandbox *sandbox, const Outcome *outcome, Arena *arena) {
    bool is_early = ++tally->reverts <= SAMPLING;
    if (!is_early && hash_mix(0, tally->reverts) % SAMPLING) return;
    // A custom error is one reason, whatever its arguments.
    uint32_t selector = abi_selector_of(outcome->output);
    bool is_custom = selector != SELECTOR_ERROR && selector != SELECTOR_PANIC && selector != SELECTOR_CHEATCODE_ERROR;
    uint64_t key =
        hash_mix(outcome->status, is_custom ? selector : hash_bytes(outcome->output.data, outcome->output.size));
    const Call *call = sandbox->latest->call;
    bool is_unwanted = outcome->status == STATUS_REVERT && !word_is_zero(call->value) &&
                       call->function->abi->mutability != ABI_PAYABLE && !outcome->output.size;
    Span origin = is_unwanted ? (Span){0} : silent_origin(sandbox, outcome);
    Reason *reason =
        reason_for(tally, hash_mix(hash_mix(key + is_unwanted, (uintptr_t)origin.source), origin.offset), arena);
    if (!reason) return;
    reason->count += is_early ? 1 : SAMPLING;
    if (reason->text) return;
    Text text = {0};
    if (is_unwanted)
        text_add(&text, "it is not payable");
    else
        names_print_failure(&text, sandbox, outcome->status, outcome->output);
    if (origin.source) {
        text_add(&text, " (");
        text_add_escaped(&text, bytes_of_string(path_name(origin.source->path)), "");
        text_printf(&text, ":%u)", source_line_at(origin.source, origin.offset));
    }
    reason->text = text_finish(&text, arena);
}

static int commonest_first(const void *left, const void *right) {
    const Reason *a = left, *b = right;
    return a->count == b->count ? strcmp(a->text, b->text) : a->count < b->count ? 1 : -1;
}

void tally_add(Tally *tally, const Tally *more, Arena *arena) {
    tally->calls += more->calls;
    tally->reverts += more->reverts;
    tally->is_target |= more->is_target;
    tally->is_check |= more->is_check;
    tally->is_reached |= more->is_reached;
    FOR_EACH (added, &more->reasons) {
        Reason *reason = reason_for(tally, added->key, arena);
        if (!reason) continue;
        reason->count += added->count;
        if (!reason->text) reason->text = arena_string(arena, added->text);
    }
    if (tally->reasons.count) qsort(tally->reasons.items, tally->reasons.count, sizeof(Reason), commonest_first);
}

const char *tally_commonest_reason(const Tally *tally) {
    const Reason *commonest = NULL;
    FOR_EACH (reason, &tally->reasons)
        if (!commonest || reason->count > commonest->count) commonest = reason;
    return commonest ? commonest->text : NULL;
}

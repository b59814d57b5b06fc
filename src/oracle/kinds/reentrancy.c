// A re-entry succeeds and reads a slot that the interrupted call had read and had yet to update, and the outcome is one
// that the same calls could not have had one after the other. A re-entry that only pays tokens in is harmless.
#include "oracle/experiment.h"
#include "oracle/trail.h"

static bool is_reentry(const Record *record, const CallRecord *call) {
    const CallRecord *parent = &record->calls.items[call->parent];
    return call->depth > 1 && !call->undone && parent->recipient->native == NATIVE_ATTACKER;
}

static void screen(Watch *watch) {
    const Record *record = &watch->sandbox->vm->record;
    if (!watch->call->replies.count || !watch->outcome.changed_state) return;
    FOR_EACH (call, &record->calls) {
        if (!is_reentry(record, call)) continue;
        uint64_t site = record_site(record, &record->calls.items[call->parent]);
        watch_suspect(watch, BUG_REENTRANCY, hash_mix(site, call->selector), (size_t)(call - record->calls.items));
    }
}

typedef struct Staleness {
    const Event *read, *reread, *update;
} Staleness;

static const Event *find_access(const Trace *trace, size_t first, size_t end, EventKind kind, const Slot *slot) {
    for (const Event *event = trace->events.items + first; event < trace->events.items + end; event++)
        if (event->kind == kind && event->slot == slot && trace_event_stands(trace, event)) return event;
    return NULL;
}

// True if the re-entry only adds to a balance that the outer call is measuring, and changes nothing outside the token.
// What the outer call then counts has really been paid.
static bool only_pays_in(const Trace *trace, size_t index, Staleness stale) {
    const CallRecord *calls = trace->sandbox->vm->record.calls.items;
    const Visit *reentry = &trace->visits.items[index];
    if (calls[stale.read->record].selector != SELECTOR_BALANCE_OF && !record_moves_tokens(&calls[index])) return false;
    const Event *store = NULL;
    for (size_t i = reentry->first_event; i < reentry->last_event; i++) {
        const Event *event = &trace->events.items[i];
        if (event->kind != EVENT_STORE || !trace_event_stands(trace, event)) continue;
        if (event->slot->account != stale.read->slot->account) return false;
        if (event->slot == stale.read->slot) store = event;
    }
    return store && store->value && stale.reread->value && !word_less(store->value->value, stale.reread->value->value);
}

static Staleness find_staleness(const Trace *trace, size_t index) {
    const Visit *reentry = &trace->visits.items[index];
    for (size_t i = reentry->last_event; i < trace->events.count; i++) {
        const Event *update = &trace->events.items[i];
        if (update->kind != EVENT_STORE || !trace_event_stands(trace, update)) continue;
        const Event *reread = find_access(trace, reentry->first_event, reentry->last_event, EVENT_LOAD, update->slot);
        const Event *read =
            reread ? find_access(trace, trace->first_event, reentry->first_event, EVENT_LOAD, update->slot) : NULL;
        Staleness stale = {read, reread, update};
        if (read && !only_pays_in(trace, index, stale)) return stale;
    }
    return (Staleness){0};
}

static bool has_reentered(const Record *record) {
    FOR_EACH (call, &record->calls)
        if (is_reentry(record, call)) return true;
    return false;
}

static uint64_t state_after(Trial *trial, Sequence variant) {
    size_t last = trial->sequence.count - 1;
    experiment_run(trial, variant, last);
    return experiment_contents_hash(trial, last);
}

// True if this reply's re-entry, alone, gives a state that it cannot give as an ordinary call before or after the outer
// one. Later replies are left out: they are used in order, so without the re-entry they would answer other calls.
static bool breaks_order(Trial *trial, size_t index) {
    Sequence variant = experiment_variant(trial, 1);
    Call *pair = vector_last(&variant), outer = *pair, inner = call_of_reentry(&outer.replies.items[index]);
    pair[0].replies = outer.replies = call_replies_to_reentry(trial->arena, &outer, index);
    uint64_t nested = state_after(trial, variant);
    if (!has_reentered(&trial->sandbox->vm->record)) return false;

    variant.count++;
    outer.replies.count--;
    pair[0] = outer;
    pair[1] = inner;
    if (state_after(trial, variant) == nested) return false;
    call_move_surroundings(&inner, &outer);
    pair[0] = inner;
    pair[1] = outer;
    return state_after(trial, variant) != nested;
}

static bool judge(Trial *trial, Verdict *verdict) {
    const Record *record = &trial->sandbox->vm->record;
    const CallRecord *reentry = &record->calls.items[verdict->suspicion.index];
    Staleness stale = find_staleness(trial->trace, verdict->suspicion.index);
    if (!stale.update) return false;
    const Contract *contract = sandbox_contract_of(trial->sandbox, reentry->recipient->code);
    const AbiFunction *function = contract ? abi_find_selector(contract->abi.functions, reentry->selector) : NULL;
    const char *name = function ? function->name : "the fallback function";
    verdict->site = trial->trace->visits.items[reentry->parent].from;
    verdict->severity = SEVERITY_HIGH;
    verdict->message = arena_printf(
        trial->arena,
        "The attacker's contract is called, and re-enters through %s, which acts on state that %s has yet to update.",
        name, trial->call->function->abi->name);
    trail_add(trial, verdict, stale.read->site, "a variable is read");
    trail_add(trial, verdict, verdict->site, "the attacker's contract is called");
    trail_add(trial, verdict, stale.reread->site, arena_printf(trial->arena, "%s reads the old value", name));
    trail_add(trial, verdict, stale.update->site, "only now is it updated");
    for (uint32_t i = 0; i < trial->call->replies.count; i++) {
        verdict->symptom.reply = i;
        if (trial->call->replies.items[i].kind == REPLY_REENTER && breaks_order(trial, i)) return true;
    }
    return false;
}

const Oracle reentrancy_oracle = {
    .title = "Reentrancy",
    .summary = "A re-entry succeeds, and acts on state that the outer call has yet to update.",
    .remedy = "Update state before the call, or put one guard on every function that shares that state.",
    .evidence = EVIDENCE_CALL,
    .screen = screen,
    .judge = judge,
};

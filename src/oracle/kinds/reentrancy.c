// A re-entry succeeds and reads a slot that the interrupted call had read and had yet to update, and the outcome is one
// that the same calls could not have had one after the other. A re-entry that only pays tokens in is harmless.
#include "oracle/experiment.h"
#include "oracle/trail.h"
#include "sandbox/attacker/replies.h"

static void screen(Watch *watch) {
    if (!watch->outcome.changed_state) return;
    const Record *record = &watch->sandbox->vm->record;
    FOR_EACH (made, &watch->sandbox->latest->made) {
        const CallRecord *call = &record->calls.items[made->record];
        if (call->undone) continue;
        uint64_t site = record_site(record, &record->calls.items[call->parent]);
        watch_suspect(watch, BUG_REENTRANCY, hash_mix(site, call->selector), made->record);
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

// True if the event is the doing of a call of the tree that the re-entry interrupts, and not of one beside it.
static bool is_outer(const Trace *trace, const Event *event, size_t index) {
    const Record *record = &trace->sandbox->vm->record;
    const CallRecord *entry = replies_entry_of(record, &record->calls.items[event->record]);
    const CallRecord *around = &record->calls.items[index];
    while (around->depth && around != entry) around = &record->calls.items[around->parent];
    return around == entry;
}

// True if a call that had ended before the re-entry both read and updated the slot, as a token's transfer does.
static bool is_settled(const Trace *trace, const Event *read, size_t index) {
    size_t end = trace->visits.items[read->record].last_event;
    return end <= trace->visits.items[index].first_event &&
           find_access(trace, (size_t)(read - trace->events.items), end, EVENT_STORE, read->slot);
}

// Where the present round of a loop began: after the same update in the round before. Else the transaction's start.
static size_t start_of_round(const Trace *trace, const Event *update, size_t end) {
    for (size_t i = end; i-- > trace->first_event;) {
        const Event *event = &trace->events.items[i];
        if (event->kind == EVENT_STORE && event->slot == update->slot && event->record == update->record &&
            event->site.pc == update->site.pc)
            return i + 1;
    }
    return trace->first_event;
}

static const Event *find_stale_read(const Trace *trace, size_t index, const Event *update) {
    const Slot *slot = update->slot;
    size_t end = trace->visits.items[index].first_event;
    // What is set for the time of the call and then put back, as a lock is, is meant to be seen.
    if (word_equal(slot->value, slot->original) && find_access(trace, trace->first_event, end, EVENT_STORE, slot))
        return NULL;
    const Event *read = find_access(trace, start_of_round(trace, update, end), end, EVENT_LOAD, slot);
    while (read && (is_settled(trace, read, index) || !is_outer(trace, read, index)))
        read = find_access(trace, (size_t)(read + 1 - trace->events.items), end, EVENT_LOAD, slot);
    return read;
}

static Staleness find_staleness(const Trace *trace, size_t index) {
    const Visit *reentry = &trace->visits.items[index];
    for (size_t i = reentry->last_event; i < trace->events.count; i++) {
        const Event *update = &trace->events.items[i];
        if (update->kind != EVENT_STORE || !trace_event_stands(trace, update) || !is_outer(trace, update, index))
            continue;
        const Event *reread = find_access(trace, reentry->first_event, reentry->last_event, EVENT_LOAD, update->slot);
        const Event *read = reread ? find_stale_read(trace, index, update) : NULL;
        Staleness stale = {read, reread, update};
        if (read && !only_pays_in(trace, index, stale)) return stale;
    }
    return (Staleness){0};
}

// With these calls in place of the last.
static uint64_t state_after(Trial *trial, Sequence calls) {
    size_t last = trial->sequence.count - 1;
    Sequence variant = experiment_variant(trial, calls.count);
    memcpy(variant.items + last, calls.items, calls.count * sizeof(Call));
    experiment_run(trial, (Sequence){variant.items, last + calls.count}, last);
    return experiment_contents_hash(trial, last);
}

static bool works_alone(Trial *trial, Call *call) {
    state_after(trial, (Sequence){call, 1});
    return !trial->sandbox->vm->record.calls.items->undone;
}

// Leaves in the last call's tree only what took effect, and gives the node of the call with this record.
static size_t keep_effective(Trial *trial, Call *root, size_t record) {
    const Latest *latest = trial->sandbox->latest;
    size_t wanted = 0;
    for (size_t node = tree_size(root); --node;) {
        const MadeCall *own = NULL;
        FOR_EACH (made, &latest->made)
            if (made->call == tree_call(latest->call, node)) own = made;
        if (!own || trial->sandbox->vm->record.calls.items[own->record].undone)
            tree_remove(trial->arena, root, node);
        else if (wanted || own->record == record)
            wanted++; // it and the kept calls before it
    }
    return wanted;
}

// True if the re-entry with this record gives a state that it cannot give just before or after the outer call, and that
// the tree's calls cannot give one after the other either.
static bool breaks_order(Trial *trial, size_t record) {
    Call root = *trial->call;
    size_t node = keep_effective(trial, &root, record);
    uint64_t nested = state_after(trial, (Sequence){&root, 1});
    Call outer = root, inner = tree_remove(trial->arena, &outer, node);
    if (state_after(trial, (Sequence){(Call[]){outer, inner}, 2}) == nested) return false;
    bool works_after = !trial->sandbox->vm->record.calls.items->undone;
    call_move_surroundings(&inner, &outer);
    // A function that works only within the call, as a flash loan's repayment may, is there to be re-entered.
    if (!works_after && !works_alone(trial, &inner)) return false;
    if (state_after(trial, (Sequence){(Call[]){inner, outer}, 2}) == nested) return false;
    for (size_t place = 0, count = tree_size(&root); count > 2 && place < count; place++)
        if (state_after(trial, tree_flatten(trial->arena, &root, place)) == nested) return false;
    return true;
}

static bool judge(Trial *trial, Verdict *verdict) {
    const Record *record = &trial->sandbox->vm->record;
    const CallRecord *reentry = &record->calls.items[verdict->suspicion.index];
    Staleness stale = find_staleness(trial->trace, verdict->suspicion.index);
    if (!stale.update || sandbox_attacker_created(trial->sandbox, stale.update->slot->account->address)) return false;
    const AbiFunction *function = NULL;
    FOR_EACH (made, &trial->sandbox->latest->made)
        if (made->record == verdict->suspicion.index) function = made->call->function->abi;
    const char *name = function && function->role == ABI_FUNCTION ? function->name : "the fallback function";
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
    verdict->symptom.sign = SIGN_NESTING;
    return breaks_order(trial, verdict->suspicion.index);
}

const Oracle reentrancy_oracle = {
    .title = "Reentrancy",
    .summary = "A re-entry succeeds, and acts on state that the outer call has yet to update.",
    .remedy = "Update state before the call, or put one guard on every function that shares that state.",
    .rules = {"stale-state"},
    .evidence = EVIDENCE_CALL,
    .screen = screen,
    .judge = judge,
};

#include "sandbox/attacker/mocks.h"

#include "analysis/bytecode/constants.h"
#include "sandbox/ledger.h"
#include "sandbox/targets.h"

static bool funds_a_sender(Sandbox *sandbox) {
    const Transfers *transfers = ledger_transfers(sandbox);
    return transfers->count == 1 && word_is_zero(transfers->items->from) &&
           LISTS_ADDRESS(&sandbox->senders, transfers->items->to);
}

static bool calls_on(const Record *record, const CallRecord *call) {
    const CallRecord *end = record->calls.items + record->calls.count;
    for (const CallRecord *inner = call + 1; inner < end && inner->depth > call->depth; inner++)
        if (inner->opcode == OP_CALL) return true;
    return false;
}

// A mock that calls on, as an exchange does, may be doing just what the real one would.
static bool is_for_tests_only(Sandbox *sandbox, const CallRecord *call) {
    if (subject_is_set_up_by(sandbox->subject, sandbox_contract_of(sandbox, call->code))) return true;
    const Target *target = targets_find(sandbox, call->recipient->address, call->selector);
    return target && target->function->is_mocks && !calls_on(&sandbox->vm->record, call);
}

// True if the caller's own code knows nothing of the function.
static bool is_forwarded(Sandbox *sandbox, const CallRecord *call) {
    enum { UNKNOWN, OWN, FORWARDED };
    const Code *caller = sandbox->vm->record.calls.items[call->parent].code;
    if (!caller) return false;
    MapValue *known = map_at(&sandbox->forwarded, hash_mix(caller->family, call->selector));
    if (known->number == UNKNOWN) known->number = constants_hold_selector(caller, call->selector) ? OWN : FORWARDED;
    return known->number == FORWARDED;
}

bool mocks_were_changed(Sandbox *sandbox) {
    if (UNLIKELY(sandbox->latest->call->function->is_mocks)) return !funds_a_sender(sandbox);
    FOR_EACH (call, &sandbox->vm->record.calls)
        if (call->depth && call->opcode == OP_CALL && call->selector && call->code && !call->undone &&
            !call->is_within_view && is_for_tests_only(sandbox, call) && is_forwarded(sandbox, call))
            return true;
    return false;
}

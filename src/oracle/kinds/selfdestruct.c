// An untrusted caller makes a contract self-destruct, whoever gets its ether.
#include "oracle/oracle.h"

static bool is_created_in(const Record *record, const Account *account) {
    FOR_EACH (call, &record->calls)
        if (opcode_is_create(call->opcode) && call->recipient == account) return true;
    return false;
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Record *record = &sandbox->vm->record;
    bool forbids_any = sandbox->subject->rules.fails_on_destruction;
    if (record->calls.count == 1 || !(forbids_any || (is_attacker(sandbox->actors, watch->call->sender) &&
                                                      !sandbox->sequence_state.attacker_is_named)))
        return;
    FOR_EACH (call, &record->calls) {
        if (call->opcode != OP_SELFDESTRUCT || call->undone) continue;
        if (!forbids_any &&
            (is_created_in(record, call->sender) || sandbox_attacker_created(sandbox, call->sender->address)))
            continue;
        watch_suspect(watch, BUG_SELFDESTRUCT, record_site(record, call), (size_t)(call - record->calls.items));
    }
}

static bool judge(Trial *trial, Verdict *verdict) {
    const CallRecord *call = &trial->sandbox->vm->record.calls.items[verdict->suspicion.index];
    verdict->site = trial->trace->visits.items[verdict->suspicion.index].from;
    verdict->symptom = (Symptom){SIGN_DESTROYED, .account = call->sender->address};
    verdict->severity = SEVERITY_HIGH;
    verdict->message =
        arena_printf(trial->arena, "%s makes %s self-destruct, which sends all its ether to %s.",
                     is_attacker(trial->sandbox->actors, trial->call->sender) ? "The attacker" : "The call",
                     trial_name(trial, call->sender->address), trial_name(trial, call->recipient->address));
    return true;
}

const Oracle selfdestruct_oracle = {
    .title = "Unprotected selfdestruct",
    .summary = "An untrusted caller makes a contract self-destruct.",
    .remedy = "Restrict the function, and whatever sets the owner.",
    .rules = {"unprotected"},
    .evidence = EVIDENCE_SCREEN,
    .shows_once = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
};

// The attacker's code runs in a contract's context, where it can do whatever the contract can.
#include "oracle/trail.h"

// A proxy takes every function of every implementation through one of its own.
static const Function *function_entered(Sandbox *sandbox, const Call *call) {
    const Code *code = sandbox->vm->record.calls.items->code;
    const Contract *own = code ? sandbox_contract_of(sandbox, code) : NULL;
    const AbiFunction *abi = own && own != call->function->contract ? abi_dispatch(&own->abi, call->data) : NULL;
    return (abi ? subject_find_function(sandbox->subject, own, abi->signature) : NULL) ?: call->function;
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Record *record = &sandbox->vm->record;
    if (sandbox->sequence_state.attacker_is_named) return;
    // The sequence state takes no note of a call that changes nothing.
    if (!is_attacker(sandbox->actors, watch->call->sender) && names_attacker(sandbox->actors, watch->call->data))
        return;
    FOR_EACH (call, &record->calls) {
        if (call->code_account == call->recipient || call->undone || call->code_account->native != NATIVE_ATTACKER)
            continue;
        if (sandbox_attacker_created(sandbox, call->recipient->address)) continue;
        watch_suspect(watch, BUG_DELEGATECALL, record_site(record, call), (size_t)(call - record->calls.items));
        vector_last(&watch->suspicions)->function = function_entered(sandbox, watch->call);
        return;
    }
}

static bool judge(Trial *trial, Verdict *verdict) {
    const CallRecord *call = &trial->sandbox->vm->record.calls.items[verdict->suspicion.index];
    const Visit *visit = &trial->trace->visits.items[verdict->suspicion.index];
    verdict->site = visit->from;
    verdict->symptom = symptom_of_call(SIGN_CALLED, call);
    verdict->severity = SEVERITY_HIGH;
    verdict->message = arena_printf(trial->arena, "The attacker's code runs as %s, with its storage and its ether.",
                                    trial_name(trial, call->recipient->address));
    if (!(taint_of(visit->target) & (TAINT_ARGUMENT | TAINT_SENDER))) return true;
    trail_follow(trial, verdict, visit->target, TAINT_ARGUMENT | TAINT_SENDER);
    trail_add(trial, verdict, visit->from, "is the code that a delegatecall runs");
    return true;
}

const Oracle delegatecall_oracle = {
    .title = "Delegatecall to untrusted code",
    .summary = "Code that an untrusted account chose runs with the contract's storage and ether.",
    .remedy = "Delegate only to fixed code, and restrict upgrades and initialisers.",
    .rules = {"untrusted-code"},
    .evidence = EVIDENCE_SCREEN,
    .shows_once = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
};

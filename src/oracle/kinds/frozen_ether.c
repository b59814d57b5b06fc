// A contract accepts a payment, and has no way to send ether out.
#include "analysis/bytecode/outlets.h"
#include "oracle/oracle.h"
#include "oracle/sites.h"
#include "sandbox/attacker/replies.h"

enum { HAS_OUTLET = 1, HAS_NONE };

static bool is_sealed(Watch *watch, Account *account) {
    if (!watch->memory[BUG_FROZEN_ETHER]) watch->memory[BUG_FROZEN_ETHER] = NEW(Map);
    MapValue *known = map_at(watch->memory[BUG_FROZEN_ETHER], hash_mix(account->code->family, account->hash));
    if (!known->number) known->number = outlets_exist(&watch->sandbox->vm->state, account) ? HAS_OUTLET : HAS_NONE;
    return known->number == HAS_NONE;
}

static void screen(Watch *watch) {
    const Record *record = &watch->sandbox->vm->record;
    FOR_EACH (call, &record->calls) {
        if (word_is_zero(call->value) || call->opcode != OP_CALL || call->undone) continue;
        if (replies_within_reentry(record, call)) continue;
        if (call->recipient->code->bytes.size && !call->recipient->native && is_sealed(watch, call->recipient))
            watch_suspect(watch, BUG_FROZEN_ETHER, call->recipient->code->family, (size_t)(call - record->calls.items));
    }
}

static bool judge(Trial *trial, Verdict *verdict) {
    const CallRecord *call = &trial->sandbox->vm->record.calls.items[verdict->suspicion.index];
    verdict->site = trial->trace->visits.items[verdict->suspicion.index].end;
    verdict->symptom = (Symptom){SIGN_HOLDS_ETHER, .account = call->recipient->address};
    // A library may mark its functions payable only to save the gas of the check.
    const Function *function = trial->call->function;
    const Source *source = site_own_span(site_of_function(function)).source;
    bool is_librarys = call == trial->sandbox->vm->record.calls.items && function->abi->role == ABI_FUNCTION &&
                       source && source->is_dependency;
    verdict->severity = is_librarys ? SEVERITY_INFO : SEVERITY_MEDIUM;
    verdict->message = arena_printf(trial->arena, "%s accepts %s, and has no way to send ether out.",
                                    trial_name(trial, call->recipient->address), trial_ether(trial, call->value));
    return !outlets_exist(&trial->sandbox->vm->state, call->recipient);
}

const Oracle frozen_ether_oracle = {
    .title = "Frozen ether",
    .summary = "A contract accepts ether, and has no way to send any out.",
    .remedy = "Add a way to withdraw, or remove payable.",
    .rules = {"no-outlet"},
    .evidence = EVIDENCE_SCREEN,
    .is_of_contract = true,
    .screen = screen,
    .judge = judge,
    .forget = watch_forget_map,
};

// Foundry's `call_override`: where a target calls out or is called, the callee may call back in place of running.
// Each such call is an ask, and a reply's one call is made by the callee.
#include "sandbox/attacker/replies.h"
#include "sandbox/cheats/cheat.h"

static bool is_target(const Sandbox *sandbox, const Account *account) {
    FOR_EACH (target, &sandbox->catalog.targets)
        if (word_equal(target->address, account->address)) return true;
    return false;
}

static bool is_within_override(const Sandbox *sandbox) {
    const Vm *vm = sandbox->vm;
    FOR_EACH (made, &sandbox->latest->made)
        for (uint32_t depth = 1; depth < vm->depth; depth++)
            if (vm->frames[depth].record == made->record) return true;
    return false;
}

void overrides_before_call(Sandbox *sandbox, Message *message) {
    Vm *vm = sandbox->vm;
    Account *caller = message->sender, *callee = message->recipient;
    if (message->opcode != OP_CALL || message->is_static || !sandbox->genesis.is_reached || !sandbox->latest->call ||
        word_equal(caller->address, vm->origin) || LISTS_ADDRESS(&sandbox->catalog.harnesses, caller->address) ||
        message->gas <= GAS_STIPEND || word_less(caller->balance, message->value) ||
        !(is_target(sandbox, caller) || is_target(sandbox, callee)) || is_within_override(sandbox))
        return;
    const Reply *reply = replies_note_ask(sandbox->latest, message).reply;
    vector_last(&sandbox->latest->asks)->could_call = true;
    if (!reply || !reply->calls.count) return;
    const Call *call = reply->calls.items;
    vector_push(&sandbox->latest->made, (MadeCall){call, (uint32_t)vm->record.calls.count});
    state_transfer(&vm->state, caller, callee, message->value);
    Account *target = sandbox_account(sandbox, call->target);
    *message = (Message){OP_CALL, false, callee, target, target, .input = call->data, .gas = message->gas};
}

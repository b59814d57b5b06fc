// Foundry's `isolate`: each call or creation of a test is a transaction of its own. It starts cold, pays the intrinsic
// gas, and leaves no transient storage behind.
#include "evm/transaction.h"
#include "sandbox/cheats/cheat.h"

static bool is_transaction(const Message *message) {
    return message->opcode == OP_CALL || opcode_is_create(message->opcode);
}

void isolation_before_call(Sandbox *sandbox, Message *message) {
    if (!is_transaction(message) && message->opcode != OP_STATICCALL) return;
    CheatState *state = sandbox->cheats.state;
    const Record *record = &sandbox->vm->record;
    for (; state->cooled.slots < record->slots.count; state->cooled.slots++)
        record->slots.items[state->cooled.slots].slot->warm_in = 0;
    for (; state->cooled.accounts < record->accounts.count; state->cooled.accounts++)
        record->accounts.items[state->cooled.accounts]->warm_in = 0;
    if (!is_transaction(message)) return;
    if (message->opcode == OP_CALL) vm_warm_account(sandbox->vm, message->recipient);
    // The call gets all the gas that it was given, so the rest is the caller's to pay.
    Transaction own = {.creates = opcode_is_create(message->opcode), .data = message->input};
    Frame *caller = sandbox->vm->frames;
    caller->gas -= MIN(transaction_intrinsic_gas(&own), caller->gas);
}

void isolation_after_call(Sandbox *sandbox, const Frame *frame) {
    State *state = &sandbox->vm->state;
    if (!is_transaction(&frame->message)) return;
    for (size_t i = frame->journal, end = state_snapshot(state); i < end; i++)
        if (state->journal.items[i].kind == CHANGE_TRANSIENT)
            state_set_slot(state, state->journal.items[i].slot, word_of(0), 0);
    transaction_remove_destroyed(sandbox->vm, frame->record);
    for (size_t i = frame->journal; i < state->journal.count; i++)
        if (state->journal.items[i].kind == CHANGE_CODE) state->journal.items[i].account->created_in = 0;
}

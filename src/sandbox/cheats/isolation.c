// Foundry's `isolate`: each call or creation of a test is a transaction of its own. It starts cold, uses a nonce, is
// billed as a transaction is, and leaves no transient storage behind.
#include "sandbox/cheats/chain/chain.h"

enum { BASE_GAS = 21000 }; // that forge adds to what the call was given

static void cool_all(Sandbox *sandbox) {
    CheatState *state = sandbox->cheats.state;
    const Record *record = &sandbox->vm->record;
    for (; state->cooled.slots < record->slots.count; state->cooled.slots++)
        record->slots.items[state->cooled.slots].slot->warm_in = 0;
    for (; state->cooled.accounts < record->accounts.count; state->cooled.accounts++)
        record->accounts.items[state->cooled.accounts]->warm_in = 0;
}

void isolation_before_call(Sandbox *sandbox, Message *message) {
    Vm *vm = sandbox->vm;
    bool creates = opcode_is_create(message->opcode);
    if (!creates && message->opcode != OP_CALL && message->opcode != OP_STATICCALL) return;
    cool_all(sandbox);
    if (message->opcode == OP_STATICCALL || message->opcode == OP_CREATE2 || message->is_static) return;
    Transaction own = {.creates = creates, .data = message->input, .gas = message->gas + BASE_GAS};
    transactions_add_access_list(sandbox, &own);
    transaction_warm_access_list(vm, &own);
    sandbox->cheats.state->isolated = (IsolatedCall){true, own, vm->refund, vm->block.base_fee, vm->block.gas_price};
    vm->refund = 0;
    vm->block.base_fee = vm->block.gas_price = word_of(0);
    message->gas = MAX(own.gas - transaction_intrinsic_gas(&own, vm->fork), 0);
    vm_warm_account(vm, message->sender);
    if (creates) return;
    vm_warm_account(vm, message->recipient);
    state_set_nonce(&vm->state, message->sender, message->sender->nonce + 1);
}

static void bill(Vm *vm, const Frame *frame, const IsolatedCall *isolated, Result *result) {
    int64_t given = isolated->transaction.gas - BASE_GAS,
            billed = transaction_gas_used(vm, &isolated->transaction, result);
    int64_t refund = MAX(isolated->transaction.gas - result->gas_left - billed, 0);
    // forge charges nothing where the call was not given enough for that, unless it has used all up.
    if (result->status <= STATUS_NONCE_LIMIT) result->gas_left = billed <= given ? given - billed : given;
    vm->refund = isolated->refund + refund;
    CallRecord *call = &vm->record.calls.items[frame->record];
    call->gas = given;
    call->gas_left = result->gas_left;
    call->refund = (int32_t)refund;
}

void isolation_after_call(Sandbox *sandbox, const Frame *frame, Result *result) {
    Vm *vm = sandbox->vm;
    State *state = &vm->state;
    IsolatedCall *isolated = &sandbox->cheats.state->isolated;
    isolated->is_under_way = false;
    bill(vm, frame, isolated, result);
    vm->block.base_fee = isolated->base_fee;
    vm->block.gas_price = isolated->gas_price;
    for (size_t i = frame->journal, end = state_snapshot(state); i < end; i++)
        if (state->journal.items[i].kind == CHANGE_TRANSIENT)
            state_set_slot(state, state->journal.items[i].slot, word_of(0), 0);
    transaction_remove_destroyed(vm, frame->record);
    for (size_t i = frame->journal; i < state->journal.count; i++)
        if (state->journal.items[i].kind == CHANGE_CODE) state->journal.items[i].account->created_in = 0;
}

static Status is_isolating(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(cheat->sandbox->subject->rules.cheats.isolates_calls));
}

const CheatRow ISOLATION_CHEATS[] = {{"isIsolateMode()(bool)", is_isolating, 0}, {0}};

// Foundry's `isolate`: each call or creation of a test is a transaction of its own. It starts cold, uses a nonce, is
// billed as a transaction is, and has transient storage of its own. The test's own transaction then goes on as it was.
#include "sandbox/cheats/chain/chain.h"

enum { BASE_GAS = 21000 }; // that forge adds to what the call was given

void isolation_begin_transaction(Sandbox *sandbox) {
    Warmth *warmth = &sandbox->cheats.state->warmth;
    warmth->slots.count = warmth->accounts.count = warmth->slots_read = warmth->accounts_read = 0;
    warmth->changes_read = state_snapshot(&sandbox->vm->state);
}

// A transient slot that is cold reads as zero.
static void cool_slot(const Vm *vm, Warmth *warmth, Slot *slot) {
    if (slot->warm_in != vm->transaction) return;
    slot->warm_in = 0;
    vector_push(&warmth->slots, (WarmSlot){slot, slot->is_transient ? slot->value : slot->original});
}

static void cool_account(const Vm *vm, Warmth *warmth, Account *account) {
    if (account->warm_in != vm->transaction) return;
    account->warm_in = 0;
    vector_push(&warmth->accounts, account);
}

// The cheatcodes keep their own place in a transient slot.
static bool is_contracts_transient(const Change *change) {
    return change->kind == CHANGE_TRANSIENT && !change->slot->account->native;
}

// Lists what was warm: those that were listed before and still are, and those that were used since.
static void cool_all(const Vm *vm, Warmth *warmth) {
    size_t slots = warmth->slots.count, accounts = warmth->accounts.count;
    warmth->slots.count = warmth->accounts.count = 0;
    for (size_t i = 0; i < slots; i++) cool_slot(vm, warmth, warmth->slots.items[i].slot);
    for (size_t i = 0; i < accounts; i++) cool_account(vm, warmth, warmth->accounts.items[i]);
    while (warmth->slots_read < vm->record.slots.count)
        cool_slot(vm, warmth, vm->record.slots.items[warmth->slots_read++].slot);
    while (warmth->accounts_read < vm->record.accounts.count)
        cool_account(vm, warmth, vm->record.accounts.items[warmth->accounts_read++]);
    while (warmth->changes_read < vm->state.journal.count) {
        const Change *change = &vm->state.journal.items[warmth->changes_read++];
        if (is_contracts_transient(change)) cool_slot(vm, warmth, change->slot);
    }
}

static void warm_again(const Vm *vm, const Warmth *warmth, bool only_transients) {
    FOR_EACH (warm, &warmth->slots) {
        if (only_transients && !warm->slot->is_transient) continue;
        warm->slot->warm_in = vm->transaction;
        *(warm->slot->is_transient ? &warm->slot->value : &warm->slot->original) = warm->word;
    }
    if (only_transients) return;
    FOR_EACH (account, &warmth->accounts) (*account)->warm_in = vm->transaction;
}

void isolation_before_call(Sandbox *sandbox, Message *message) {
    Vm *vm = sandbox->vm;
    bool creates = opcode_is_create(message->opcode);
    if (!creates && message->opcode != OP_CALL && message->opcode != OP_STATICCALL) return;
    Warmth *warmth = &sandbox->cheats.state->warmth;
    cool_all(vm, warmth);
    if (message->opcode == OP_STATICCALL || message->opcode == OP_CREATE2 || message->is_static) {
        warm_again(vm, warmth, true);
        return;
    }
    Transaction own = {.creates = creates, .data = message->input, .gas = message->gas + BASE_GAS};
    transactions_add_access_list(sandbox, &own);
    transaction_warm_access_list(vm, &own);
    sandbox->cheats.state->isolated = (IsolatedCall){true, own, vm->refund, vm->block.base_fee, vm->block.gas_price};
    vm->refund = 0;
    vm->block.base_fee = vm->block.gas_price = word_of(0);
    if (!cheat_is_watching(sandbox, WATCH_PAUSE))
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
    if (cheat_is_watching(sandbox, WATCH_PAUSE))
        vm->refund = isolated->refund;
    else
        bill(vm, frame, isolated, result);
    vm->block.base_fee = isolated->base_fee;
    vm->block.gas_price = isolated->gas_price;
    for (size_t i = frame->journal, end = state_snapshot(state); i < end; i++)
        if (is_contracts_transient(&state->journal.items[i]))
            state_set_slot(state, state->journal.items[i].slot, word_of(0), 0);
    warm_again(vm, &sandbox->cheats.state->warmth, false);
    transaction_remove_destroyed(vm, frame->record);
    for (size_t i = frame->journal; i < state->journal.count; i++)
        if (state->journal.items[i].kind == CHANGE_CODE) state->journal.items[i].account->created_in = 0;
}

static Status is_isolating(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(cheat->sandbox->subject->rules.cheats.isolates_calls));
}

const CheatRow ISOLATION_CHEATS[] = {{"isIsolateMode()(bool)", is_isolating, 0}, {0}};

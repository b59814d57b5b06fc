#include "evm/transaction.h"

enum {
    GAS_BASE = 21000,
    GAS_CREATION = 32000,
    GAS_PER_CREATION_WORD = 2,
    GAS_PER_TOKEN = 4,
    GAS_FLOOR_PER_TOKEN = 10,
    GAS_PER_LISTED_ADDRESS = 2400,
    GAS_PER_LISTED_KEY = 1900,
    REFUND_QUOTIENT = 5,
};

// A zero byte is one token, and any other is four.
static int64_t count_tokens(Bytes data) {
    const uint64_t ones = 0x0101010101010101, low_bits = 0x7f * ones;
    size_t nonzero = 0, i = 0;
    for (uint64_t chunk; i + sizeof chunk <= data.size; i += sizeof chunk) {
        memcpy(&chunk, data.data + i, sizeof chunk);
        nonzero += ((((chunk & low_bits) + low_bits) | chunk) >> 7 & ones) * ones >> 56;
    }
    for (; i < data.size; i++) nonzero += data.data[i] != 0;
    return (int64_t)(data.size + 3 * nonzero);
}

int64_t transaction_intrinsic_gas(const Transaction *transaction) {
    int64_t gas = GAS_BASE + GAS_PER_TOKEN * count_tokens(transaction->data);
    if (transaction->creates) gas += GAS_CREATION + GAS_PER_CREATION_WORD * words_in(transaction->data.size);
    FOR_EACH (access, &transaction->access_list)
        gas += GAS_PER_LISTED_ADDRESS + GAS_PER_LISTED_KEY * (int64_t)access->key_count;
    return gas;
}

static void begin(Vm *vm, const Transaction *transaction) {
    Record *record = &vm->record;
    record->calls.count = record->logs.count = record->slots.count = record->accounts.count = 0;
    record->wraps.count = record->observed = 0;
    record->has_self_destruct = false;
    record->first_change = state_snapshot(&vm->state);
    if (record->arena.used) arena_reset(&record->arena);
    vm->transaction++;
    vm->origin = transaction->origin;
    vm->refund = vm->shown_gas = 0;
    vm->memory_used = 0;
    vm->governor.beats_left = BEATS_PER_POLL;
    vm->governor.verdict = STATUS_RUNNING;
}

static void warm_at_start(Vm *vm, const Transaction *transaction) {
    State *state = &vm->state;
    transaction->sender->warm_in = vm->transaction;
    if (!word_equal(transaction->origin, transaction->sender->address))
        vm_warm_account(vm, state_account(state, transaction->origin));
    FOR_EACH (access, &transaction->access_list) {
        Account *account = state_account(state, access->address);
        vm_warm_account(vm, account);
        for (size_t i = 0; i < access->key_count; i++)
            vm_warm_slot(vm, state_slot(state, account, access->keys[i]), 0, 0);
    }
    if (transaction->creates) return;
    vm_warm_account(vm, transaction->recipient);
    Address delegate;
    if (code_delegates(transaction->recipient->code, &delegate) && vm->fork >= FORK_PRAGUE)
        vm_warm_account(vm, state_account(state, delegate));
}

static void clear_storage(Vm *vm, const Account *account) {
    State *state = &vm->state;
    // All that a contract of this transaction has stored is in the journal.
    bool is_new = account->created_in == vm->transaction;
    size_t end = is_new ? state_snapshot(state) : state->slots.mask + 1;
    for (size_t i = is_new ? vm->record.first_change : 0; i < end; i++) {
        Slot *slot = !is_new                                       ? state->slots.entries[i]
                     : state->journal.items[i].kind == CHANGE_SLOT ? state->journal.items[i].slot
                                                                   : NULL;
        if (slot && slot->account == account && !slot->is_transient) state_set_slot(state, slot, word_of(0), 0);
    }
}

// Since EIP-6780, only a contract that was made in this transaction is removed.
void transaction_remove_destroyed(Vm *vm, size_t first_call) {
    State *state = &vm->state;
    for (size_t i = first_call; vm->record.has_self_destruct && i < vm->record.calls.count; i++) {
        const CallRecord *call = &vm->record.calls.items[i];
        if (call->opcode != OP_SELFDESTRUCT || call->undone) continue;
        if (!vm->destroys_code && call->sender->created_in != vm->transaction) continue;
        state_set_balance(state, call->sender, word_of(0));
        state_set_nonce(state, call->sender, 0);
        state_set_code(state, call->sender, state->no_code);
        clear_storage(vm, call->sender);
    }
}

Result transaction_run(Vm *vm, const Transaction *transaction) {
    begin(vm, transaction);
    warm_at_start(vm, transaction);
    int64_t gas = transaction->gas - transaction_intrinsic_gas(transaction);
    Message *message = vm_next_message(vm);
    message->opcode = transaction->creates ? OP_CREATE : OP_CALL;
    message->is_static = false;
    message->sender = transaction->sender;
    message->recipient = message->code_account = transaction->recipient;
    message->value = transaction->value;
    message->input = transaction->data;
    message->gas = MAX(gas, 0);
    Result result;
    vm_call(vm, &result);
    if (UNLIKELY(vm->record.has_self_destruct)) transaction_remove_destroyed(vm, 0);
    return result;
}

int64_t transaction_gas_used(const Vm *vm, const Transaction *transaction, const Result *result) {
    int64_t used = transaction->gas - result->gas_left;
    used -= MIN(vm->refund, used / REFUND_QUOTIENT);
    int64_t floor = vm->fork >= FORK_PRAGUE ? GAS_BASE + GAS_FLOOR_PER_TOKEN * count_tokens(transaction->data) : 0;
    return MAX(used, floor);
}

#include "evm/transaction.h"

enum {
    GAS_BASE = 21000,
    GAS_CREATION = 32000,
    GAS_PER_CREATION_WORD = 2,
    GAS_PER_TOKEN = 4,
    GAS_FLOOR_PER_TOKEN = 10,
    GAS_PER_LISTED_ADDRESS = 2400,
    GAS_PER_LISTED_KEY = 1900,
    GAS_PER_AUTHORIZATION = 25000,
    REFUND_PER_AUTHORITY = 12500, // that exists already
    REFUND_QUOTIENT = 5,
};

// A zero byte is one token, and any other is four.
static int64_t count_tokens(Bytes data) {
    typedef int8_t Lanes __attribute__((vector_size(16)));
    enum { BATCH = 15 * sizeof(Lanes) }; // so that the sum of all lanes fits in a byte
    size_t zeros = 0, i = 0;
    while (i + sizeof(Lanes) <= data.size) {
        Lanes counts = {0}, chunk;
        for (size_t end = MIN(data.size, i + BATCH); i + sizeof chunk <= end; i += sizeof chunk) {
            memcpy(&chunk, data.data + i, sizeof chunk);
            counts -= chunk == 0;
        }
        uint64_t halves[2];
        memcpy(halves, &counts, sizeof halves);
        zeros += (halves[0] + halves[1]) * 0x0101010101010101 >> 56;
    }
    for (; i < data.size; i++) zeros += !data.data[i];
    return (int64_t)(4 * data.size - 3 * zeros);
}

int64_t transaction_intrinsic_gas(const Transaction *transaction, Fork fork) {
    int64_t gas = GAS_BASE + GAS_PER_TOKEN * count_tokens(transaction->data);
    if (transaction->creates)
        gas += GAS_CREATION + (fork >= FORK_SHANGHAI ? GAS_PER_CREATION_WORD * words_in(transaction->data.size) : 0);
    FOR_EACH (access, &transaction->access_list)
        gas += GAS_PER_LISTED_ADDRESS + GAS_PER_LISTED_KEY * (int64_t)access->key_count;
    return gas + GAS_PER_AUTHORIZATION * (int64_t)transaction->authorizations.count;
}

int64_t transaction_floor_gas(const Transaction *transaction, Fork fork) {
    return fork >= FORK_PRAGUE ? GAS_BASE + GAS_FLOOR_PER_TOKEN * count_tokens(transaction->data) : 0;
}

static void start_afresh(Vm *vm) {
    Record *record = &vm->record;
    record->calls.count = record->logs.count = record->slots.count = record->accounts.count = 0;
    record->wraps.count = record->observed = 0;
    record->has_self_destruct = record->has_creation = record->has_failure = false;
    record->first_change = state_snapshot(&vm->state);
    if (record->arena.used) arena_reset(&record->arena);
    vm->shown_gas = 0;
    vm->memory_used = 0;
    vm->governor.beats_left = BEATS_PER_POLL;
    vm->governor.verdict = STATUS_RUNNING;
}

void transaction_warm_access_list(Vm *vm, const Transaction *transaction) {
    State *state = &vm->state;
    FOR_EACH (access, &transaction->access_list) {
        Account *account = state_account(state, access->address);
        vm_warm_account(vm, account);
        for (size_t i = 0; i < access->key_count; i++)
            vm_warm_slot(vm, state_slot(state, account, access->keys[i]), 0, 0);
    }
}

// One that is not valid is passed over.
static NEVER_INLINE void authorize(Vm *vm, const Authorization *authorization) {
    Address signer, delegate;
    bool fits_chain =
        word_is_zero(authorization->chain_id) || word_equal(authorization->chain_id, word_of(vm->block.chain_id));
    if (!fits_chain || authorization->nonce == UINT64_MAX || !authorization_signer(&signer, authorization)) return;
    Account *authority = state_account(&vm->state, signer);
    vm_warm_account(vm, authority);
    bool is_contract = authority->code->bytes.size && !code_delegates(authority->code, &delegate);
    if (is_contract || authority->nonce != authorization->nonce) return;
    if (!account_is_empty(authority) || authority->has_base_storage) vm->refund += REFUND_PER_AUTHORITY;
    authorization_delegate(&vm->state, authority, authorization->delegate);
    state_set_nonce(&vm->state, authority, authority->nonce + 1);
}

static void begin(Vm *vm, const Transaction *transaction) {
    State *state = &vm->state;
    if (LIKELY(!vm->depth)) start_afresh(vm);
    vm->transaction = ++vm->transaction_count;
    vm->origin = transaction->origin;
    vm->blob_hashes = transaction->blob_hashes;
    vm->refund = 0;
    transaction->sender->warm_in = vm->transaction;
    if (!word_equal(transaction->origin, transaction->sender->address))
        vm_warm_account(vm, state_account(state, transaction->origin));
    if (UNLIKELY(transaction->access_list.count)) transaction_warm_access_list(vm, transaction);
    FOR_EACH (authorization, &transaction->authorizations) authorize(vm, authorization);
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

void transaction_remove_destroyed(Vm *vm, size_t first_call) {
    State *state = &vm->state;
    for (size_t i = first_call; vm->record.has_self_destruct && i < vm->record.calls.count; i++) {
        const CallRecord *call = &vm->record.calls.items[i];
        if (call->opcode != OP_SELFDESTRUCT || call->undone) continue;
        if (!vm_destroys(vm, call->sender)) continue;
        state_set_balance(state, call->sender, word_of(0));
        state_set_nonce(state, call->sender, 0);
        state_set_code(state, call->sender, state->no_code);
        clear_storage(vm, call->sender);
    }
}

Result transaction_run(Vm *vm, const Transaction *transaction) {
    begin(vm, transaction);
    size_t first_call = vm->record.calls.count;
    int64_t gas = transaction->gas - transaction_intrinsic_gas(transaction, vm->fork);
    Message *message = vm_next_message(vm);
    message->opcode = transaction->creates ? OP_CREATE : OP_CALL;
    message->is_static = false;
    message->sender = transaction->sender;
    message->recipient = message->code_account = transaction->recipient;
    message->value = word_copy(&transaction->value);
    message->input = transaction->data;
    message->gas = MAX(gas, 0);
    Result result;
    vm_call(vm, &result);
    if (UNLIKELY(vm->record.has_self_destruct)) transaction_remove_destroyed(vm, first_call);
    return result;
}

int64_t transaction_gas_used(const Vm *vm, const Transaction *transaction, const Result *result) {
    int64_t used = transaction->gas - result->gas_left;
    used -= MIN(vm->refund, used / REFUND_QUOTIENT);
    return MAX(used, transaction_floor_gas(transaction, vm->fork));
}

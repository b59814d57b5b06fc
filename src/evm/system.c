#include "evm/system.h"

enum {
    GAS_SLOT_SET = 20000,
    GAS_SLOT_RESET = 2900,
    REFUND_SLOT_CLEAR = 4800,
    GAS_PER_LOG_BYTE = 8,
    BLOCK_HASH_WINDOW = 256,
};

NEVER_INLINE Status system_load(Vm *vm, Frame *frame, Word *out, const Word *key) {
    Slot *slot = state_find_slot(&vm->state, frame->message.recipient, key, false);
    if (vm->hooks.storage_accessed) vm->hooks.storage_accessed(vm->hooks.context, slot, false);
    if (vm->views.open) view_table_note_slot(&vm->views, slot, code_site(frame->code, frame->pc));
    Status status = system_load_slot(vm, frame, out, slot);
    return vm->state.is_lacking ? STATUS_OUT_OF_GAS : status;
}

Status system_self_destruct(Vm *vm, Frame *frame, const Word *beneficiary) {
    if (frame->message.is_static) return STATUS_STATIC_WRITE;
    Account *self = frame->message.recipient, *heir = state_account(&vm->state, word_to_address(*beneficiary));
    Word balance = self->balance;
    int64_t price = vm_warm_account(vm, heir) ? GAS_WARM + GAS_COLD_ACCOUNT : 0;
    if (!word_is_zero(balance) && account_is_empty(heir)) price += GAS_NEW_ACCOUNT;
    if (!frame_charge(frame, price)) return STATUS_OUT_OF_GAS;
    if (!word_is_zero(balance)) {
        state_transfer(&vm->state, self, heir, balance);
        if (vm_destroys(vm, self)) state_set_balance(&vm->state, self, word_of(0));
    }
    vm->record.observed |= OBSERVED_BALANCE;
    vm->record.has_self_destruct = true;
    vector_push(&vm->record.calls, (CallRecord){.opcode = OP_SELFDESTRUCT,
                                                .depth = (uint16_t)(frame->depth + 1),
                                                .status = STATUS_SUCCESS,
                                                .parent = frame->record,
                                                .pc = frame->pc,
                                                .sender = self,
                                                .recipient = heir,
                                                .code_account = heir,
                                                .value = balance});
    return STATUS_SUCCESS;
}

Status system_log(Vm *vm, Frame *frame, const Word *const *in, uint32_t topic_count) {
    if (frame->message.is_static) return STATUS_STATIC_WRITE;
    Range data;
    if (!memory_claim(vm, frame, &data, in[0], in[1]) || !frame_charge(frame, GAS_PER_LOG_BYTE * (int64_t)data.size))
        return STATUS_OUT_OF_GAS;
    vm->memory_used += sizeof(Log) + data.size;
    if (vm->memory_used > vm->memory_limit) return STATUS_OUT_OF_GAS;
    Log *log = vector_add(&vm->record.logs);
    log->call = frame->record;
    log->pc = frame->pc;
    log->way = frame->last_branch;
    log->topic_count = topic_count;
    for (uint32_t i = 0; i < topic_count; i++) log->topics[i] = word_copy(in[2 + i]);
    log->data = bytes_copy(&vm->record.arena, memory_view(frame, data));
    return UNLIKELY(vm->hooks.logged) ? vm->hooks.logged(vm->hooks.context, frame, log) : STATUS_RUNNING;
}

// EIP-2200 with the prices of EIP-2929 and EIP-3529, for a write that changes the value.
static int64_t price_change(Vm *vm, const Slot *slot, Word value) {
    bool was_zero = word_is_zero(slot->original);
    int64_t first_price = was_zero ? GAS_SLOT_SET : GAS_SLOT_RESET;
    if (!was_zero && word_is_zero(value)) vm->refund += REFUND_SLOT_CLEAR;
    if (word_equal(slot->original, slot->value)) return first_price;
    if (!was_zero && word_is_zero(slot->value)) vm->refund -= REFUND_SLOT_CLEAR;
    if (word_equal(slot->original, value)) vm->refund += first_price - GAS_WARM;
    return GAS_WARM;
}

// Nothing was cold then, and a write that was not the first cost what a read did.
static int64_t price_before_berlin(int64_t price) {
    return price == GAS_WARM ? 800 : price == GAS_SLOT_RESET ? 5000 : price;
}

Status system_store(Vm *vm, Frame *frame, const Word *key, const Word *value) {
    if (frame->message.is_static) return STATUS_STATIC_WRITE;
    if (frame->gas <= GAS_STIPEND) return STATUS_OUT_OF_GAS;
    uint32_t site = code_site(frame->code, frame->pc);
    Slot *slot = state_find_slot(&vm->state, frame->message.recipient, key, false);
    if (UNLIKELY(vm->hooks.storage_accessed)) vm->hooks.storage_accessed(vm->hooks.context, slot, true);
    int64_t price = vm_warm_slot(vm, slot, site, 0) ? GAS_WARM + GAS_COLD_SLOT : 0;
    bool changes = !word_equal(slot->value, *value);
    int64_t writing = changes ? price_change(vm, slot, *value) : GAS_WARM;
    price = LIKELY(vm->fork >= FORK_BERLIN) ? price + writing : price_before_berlin(writing);
    if (changes) state_set_slot(&vm->state, slot, *value, site);
    return frame_charge(frame, price) ? STATUS_RUNNING : STATUS_OUT_OF_GAS;
}

Word system_block_hash(const Vm *vm, Word number) {
    Word age = word_sub(vm->block.number, number);
    if (!word_less(number, vm->block.number) || word_clamp(age) > BLOCK_HASH_WINDOW) return word_of(0);
    Word hash = {{0}};
    if (vm->hooks.block_hash && vm->hooks.block_hash(vm->hooks.context, number, &hash)) return hash;
    // No chain stands behind the sandbox: any value will do that looks random and follows from the block.
    uint64_t seed = hash_mix(word_hash(number), word_hash(vm->block.randomness));
    return (Word){{hash_mix(seed, 0), hash_mix(seed, 1), hash_mix(seed, 2), hash_mix(seed, 3)}};
}

Slot *system_transient_slot(Vm *vm, Frame *frame, const Word *key) {
    Slot *slot = state_find_slot(&vm->state, frame->message.recipient, key, true);
    if (slot->warm_in != vm->transaction) slot->value = word_of(0);
    slot->warm_in = vm->transaction;
    return slot;
}

#include "evm/system.h"

#include "evm/memory.h"

enum {
    GAS_WARM = 100,
    GAS_VALUE = 9000,
    GAS_NEW_ACCOUNT = 25000,
    GAS_SLOT_SET = 20000,
    GAS_SLOT_RESET = 2900,
    REFUND_SLOT_CLEAR = 4800,
    GAS_PER_LOG_BYTE = 8,
    GAS_PER_CREATION_WORD = 2,
    GAS_PER_HASHED_WORD = 6,
    BLOCK_HASH_WINDOW = 256,
};

// EIP-150: a frame keeps back a 64th of its gas.
static int64_t most_to_pass_on(const Frame *frame) {
    return frame->gas - (int64_t)((uint64_t)frame->gas / 64);
}

static int64_t delegation_gas(Vm *vm, const Account *target) {
    Address delegate;
    if (!code_delegates(target->code, &delegate) || vm->fork < FORK_PRAGUE) return 0;
    return GAS_WARM + GAS_COLD_ACCOUNT * vm_warm_account(vm, state_account(&vm->state, delegate));
}

Status system_call(Vm *vm, Frame *frame, Word *out, const Word *const *in, uint8_t opcode) {
    const Message *own = &frame->message;
    bool has_value = opcode == OP_CALL || opcode == OP_CALLCODE;
    bool pays = has_value && !word_is_zero(*in[2]);
    const Word *const *ranges = in + 2 + has_value;
    Range input, output;
    int64_t uncharged = frame->gas + GAS_WARM;
    Account *target = system_access(vm, frame, in[1]);
    if (!target || !memory_claim(vm, frame, &input, ranges[0], ranges[1]) ||
        !memory_claim(vm, frame, &output, ranges[2], ranges[3]))
        return STATUS_OUT_OF_GAS;

    int64_t price = delegation_gas(vm, target);
    if (pays) {
        if (opcode == OP_CALL && own->is_static) return STATUS_STATIC_WRITE;
        price += GAS_VALUE + (opcode == OP_CALL && account_is_empty(target) ? GAS_NEW_ACCOUNT : 0);
        vm->record.observed |= OBSERVED_BALANCE;
    }
    if (!frame_charge(frame, price)) return STATUS_OUT_OF_GAS;
    int64_t gas = (int64_t)MIN(word_clamp(*in[0]), (uint64_t)most_to_pass_on(frame));
    frame->gas -= gas;

    Message *message = vm_next_message(vm);
    message->opcode = opcode;
    message->is_static = own->is_static || opcode == OP_STATICCALL;
    message->sender = opcode == OP_DELEGATECALL ? own->sender : own->recipient;
    message->recipient = opcode == OP_CALL || opcode == OP_STATICCALL ? target : own->recipient;
    message->code_account = target;
    message->value = opcode == OP_DELEGATECALL ? own->value : pays ? *in[2] : word_of(0);
    message->input = memory_view(frame, input);
    message->gas = gas + (pays ? GAS_STIPEND : 0);
    Result result;
    vm_call(vm, &result);

    size_t copied = MIN(result.output.size, output.size);
    if (copied == WORD_SIZE) // as most are, and a copy of a known size needs no call
        memcpy(frame->memory + output.offset, result.output.data, WORD_SIZE);
    else if (copied)
        memcpy(frame->memory + output.offset, result.output.data, copied);
    frame->gas = UNLIKELY(target == vm->free_callee) ? uncharged : frame->gas + result.gas_left;
    frame->returned = result.output;
    *out = word_of(result.status == STATUS_SUCCESS);
    return UNLIKELY(vm->state.is_lacking) ? STATUS_NO_STATE : STATUS_RUNNING;
}

Status system_create(Vm *vm, Frame *frame, Word *out, const Word *const *in, uint8_t opcode) {
    if (frame->message.is_static) return STATUS_STATIC_WRITE;
    Range code;
    bool meters_code = vm->fork >= FORK_SHANGHAI; // EIP-3860
    int64_t per_word = (meters_code ? GAS_PER_CREATION_WORD : 0) + (opcode == OP_CREATE2 ? GAS_PER_HASHED_WORD : 0);
    if (!memory_claim(vm, frame, &code, in[1], in[2]) || !frame_charge(frame, per_word * words_in(code.size)) ||
        (meters_code && vm->code_limit && code.size > 2 * vm->code_limit))
        return STATUS_OUT_OF_GAS;
    Word salt = opcode == OP_CREATE2 ? *in[3] : word_of(0);
    *vm_next_message(vm) = (Message){
        .opcode = opcode,
        .sender = frame->message.recipient,
        .value = *in[0],
        .input = memory_view(frame, code),
        .gas = most_to_pass_on(frame),
        .salt = &salt,
    };
    frame->gas -= most_to_pass_on(frame);
    Result result;
    vm_call(vm, &result);
    frame->gas += result.gas_left;
    frame->returned = result.output;
    *out = result.created ? result.created->address : word_of(0);
    return STATUS_RUNNING;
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
    for (uint32_t i = 0; i < topic_count; i++) log->topics[i] = *in[2 + i];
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

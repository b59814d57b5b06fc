#include "evm/system.h"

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

static NEVER_INLINE int64_t delegation_gas(Vm *vm, const Account *target) {
    Address delegate;
    if (!code_delegates(target->code, &delegate) || vm->fork < FORK_PRAGUE) return 0;
    return GAS_WARM + GAS_COLD_ACCOUNT * vm_warm_account(vm, state_account(&vm->state, delegate));
}

// Most output is one word, which has just been written limb by limb.
ALWAYS_INLINE void copy_output(uint8_t *to, const uint8_t *from, size_t size) {
    if (size == WORD_SIZE)
        word_store(to, word_load(from));
    else if (size)
        memcpy(to, from, size);
}

// What a call's operands say. Its memory is paid for.
typedef struct CallOperands {
    uint8_t opcode;
    uint64_t gas;
    const Word *target;
    const Word *payment; // null for none
    Range input, output;
    int64_t gas_before; // that the frame had, before it paid anything for the call
} CallOperands;

ALWAYS_INLINE Status call_account(Vm *vm, Frame *frame, Word *out, CallOperands call) {
    const Message *own = &frame->message;
    uint8_t opcode = call.opcode;
    Account *target = system_access(vm, frame, call.target);
    if (UNLIKELY(!target)) return STATUS_OUT_OF_GAS;
    if (UNLIKELY(target->code->delegates) && !frame_charge(frame, delegation_gas(vm, target))) return STATUS_OUT_OF_GAS;
    if (call.payment) {
        if (opcode == OP_CALL && own->is_static) return STATUS_STATIC_WRITE;
        vm->record.observed |= OBSERVED_BALANCE;
        if (!frame_charge(frame, GAS_VALUE + (opcode == OP_CALL && account_is_empty(target) ? GAS_NEW_ACCOUNT : 0)))
            return STATUS_OUT_OF_GAS;
    }
    int64_t gas = (int64_t)MIN(call.gas, (uint64_t)most_to_pass_on(frame));
    frame->gas -= gas;

    Message *message = &frame[1].message;
    message->opcode = opcode;
    message->is_static = own->is_static || opcode == OP_STATICCALL;
    message->sender = opcode == OP_DELEGATECALL ? own->sender : own->recipient;
    message->recipient = opcode == OP_CALL || opcode == OP_STATICCALL ? target : own->recipient;
    message->code_account = target;
    message->value = opcode == OP_DELEGATECALL ? word_copy(&own->value) : call.payment ? *call.payment : word_of(0);
    message->input = memory_view(frame, call.input);
    message->gas = gas + (call.payment ? GAS_STIPEND : 0);
    Result result;
    vm_call(vm, &result);

    copy_output(frame->memory + call.output.offset, result.output.data, MIN(result.output.size, call.output.size));
    frame->gas = UNLIKELY(target == vm->free_callee) ? call.gas_before : frame->gas + result.gas_left;
    frame->returned.data = result.output.data;
    frame->returned.size = result.output.size;
    *out = word_of(result.status == STATUS_SUCCESS);
    return UNLIKELY(vm->state.is_lacking) ? STATUS_NO_STATE : STATUS_RUNNING;
}

ALWAYS_INLINE Status call_with_operands(Vm *vm, Frame *frame, Word *out, const Word *const *in, uint8_t opcode) {
    bool has_value = opcode == OP_CALL || opcode == OP_CALLCODE;
    const Word *const *ranges = in + 2 + has_value;
    CallOperands call = {opcode, word_clamp(*in[0]), in[1], has_value && !word_is_zero(*in[2]) ? in[2] : NULL,
                         .gas_before = frame->gas + GAS_WARM};
    if (!memory_claim(vm, frame, &call.input, ranges[0], ranges[1]) ||
        !memory_claim(vm, frame, &call.output, ranges[2], ranges[3]))
        return STATUS_OUT_OF_GAS;
    return call_account(vm, frame, out, call);
}

// With the whole call inlined, much of what it asks about its message is known.
#define CALLS(name)                                                                                         \
    __attribute__((flatten)) Status system_##name(Vm *vm, Frame *frame, Word *out, const Word *const *in) { \
        return call_with_operands(vm, frame, out, in, OP_##name);                                           \
    }                                                                                                       \
                                                                                                            \
    __attribute__((flatten))                                                                                \
    Status system_plain_##name(Vm *vm, Frame *frame, Word *out, const Word *target, const Word *ranges) {   \
        const uint64_t *limb = ranges->limb;                                                                \
        return call_account(vm, frame, out,                                                                 \
                            (CallOperands){OP_##name,                                                       \
                                           vm_shown_gas(vm, frame),                                         \
                                           target,                                                          \
                                           NULL,                                                            \
                                           {limb[0], limb[1]},                                              \
                                           {limb[2], limb[3]},                                              \
                                           frame->gas + GAS_WARM});                                         \
    }

CALLS(CALL)
CALLS(DELEGATECALL)
CALLS(STATICCALL)

Status system_CALLCODE(Vm *vm, Frame *frame, Word *out, const Word *const *in) {
    return call_with_operands(vm, frame, out, in, OP_CALLCODE);
}

NEVER_INLINE Status system_load(Vm *vm, Frame *frame, Word *out, const Word *key) {
    Slot *slot = state_find_slot(&vm->state, frame->message.recipient, key, false);
    if (vm->hooks.storage_accessed) vm->hooks.storage_accessed(vm->hooks.context, slot, false);
    if (vm->views.open) view_table_note_slot(&vm->views, slot, code_site(frame->code, frame->pc));
    Status status = system_load_slot(vm, frame, out, slot);
    return vm->state.is_lacking ? STATUS_OUT_OF_GAS : status;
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

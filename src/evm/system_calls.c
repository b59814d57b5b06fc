// The opcodes of system.h that start a frame: the four calls and the two creations.
#include "evm/system.h"

enum { GAS_VALUE = 9000, GAS_PER_CREATION_WORD = 2, GAS_PER_HASHED_WORD = 6 };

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

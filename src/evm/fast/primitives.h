// What each primitive of op.h does: the one definition that the interpreter and native code run.
#pragma once

#include "evm/semantics.h"
#include "evm/wrap.h"

#define PRIMITIVE(name)                                                                       \
    ALWAYS_INLINE Status perform_##name(Vm *vm UNUSED, Frame *frame UNUSED, Word *out UNUSED, \
                                        const Word *const *in UNUSED, uint64_t number UNUSED)

#define RESULT(name, expression) \
    PRIMITIVE(name) {            \
        *out = expression;       \
        return STATUS_RUNNING;   \
    }

// An opcode that can wrap a number or cut it short, noting in the record when it does. The number is its site.
#define NOTED(name)                                                                           \
    PRIMITIVE(NOTED_##name) {                                                                 \
        unsigned wrap = wrap_##name(out, *in[0], *in[1]);                                     \
        if (UNLIKELY(wrap)) record_note_wrap(&vm->record, wrap_site((uint32_t)number, wrap)); \
        return STATUS_RUNNING;                                                                \
    }

RESULT(MOVE, *in[0])

// In these four, the number is an offset that is known to lie within the calldata, or within the near memory.
RESULT(LOAD_INPUT, word_load(frame->message.input.data + number))
RESULT(LOAD_NEAR, word_load(frame->memory + number))
RESULT(HASH_PAIR, keccak_of_pair(&vm->memo, frame->memory + number))

PRIMITIVE(STORE_NEAR) {
    word_store(frame->memory + number, *in[0]);
    return STATUS_RUNNING;
}

static NEVER_INLINE UNUSED Status link_slot(Vm *vm, Frame *frame, Word *out, const Word *key, SlotLink *link) {
    Status status = system_load(vm, frame, out, key);
    const Account *account = frame->message.recipient;
    Slot *slot = state_known_slot(&vm->state, account, key, false);
    *link = (SlotLink){slot ? account : NULL, slot, vm->state.collections};
    return status;
}

// An SLOAD with a constant key, and then its SlotLink. The number is the pc.
PRIMITIVE(LOAD_SLOT) {
    SlotLink *link = (SlotLink *)in[1];
    frame->pc = (uint32_t)number;
    if (UNLIKELY(link->account != frame->message.recipient || link->collections != vm->state.collections))
        return link_slot(vm, frame, out, in[0], link);
    if (UNLIKELY(!system_loads_plainly(vm))) return system_load(vm, frame, out, in[0]);
    return system_load_slot(vm, frame, out, link->slot);
}

ALWAYS_INLINE bool is_near(Word offset) {
    return word_clamp(offset) <= NEAR_MEMORY - WORD_SIZE;
}

// MLOAD and MSTORE at any offset. They pay at once only for far memory.
PRIMITIVE(LOAD) {
    if (LIKELY(is_near(*in[0]))) {
        memory_reach(frame, in[0]->limb[0] + WORD_SIZE);
        return perform_LOAD_NEAR(vm, frame, out, NULL, in[0]->limb[0]);
    }
    frame->pc = (uint32_t)number;
    return perform_MLOAD(vm, frame, out, in);
}

PRIMITIVE(STORE) {
    if (LIKELY(is_near(*in[0]))) {
        memory_reach(frame, in[0]->limb[0] + WORD_SIZE);
        return perform_STORE_NEAR(vm, frame, NULL, in + 1, in[0]->limb[0]);
    }
    frame->pc = (uint32_t)number;
    return perform_MSTORE(vm, frame, out, in);
}

// The number is how far the path has gone at constant offsets.
PRIMITIVE(REACH) {
    memory_reach(frame, number);
    return STATUS_RUNNING;
}

// The same, and then pays. The next charge sees if the gas was there.
PRIMITIVE(PAY) {
    memory_reach(frame, number);
    memory_pay(frame);
    return STATUS_RUNNING;
}

// Takes static gas, before a join.
PRIMITIVE(CHARGE) {
    return frame_charge(frame, (int64_t)number) && vm_beat(vm) ? STATUS_RUNNING : STATUS_OUT_OF_GAS;
}

ALWAYS_INLINE uint32_t loop_next_turn(const Vm *vm, const Loop *loop) {
    return loop->transaction == vm->transaction ? loop->turns + 1 : 1;
}

ALWAYS_INLINE bool loop_nears_milestone(const Vm *vm, const Loop *loop) {
    return loop_next_turn(vm, loop) >= loop->milestone;
}

// Counts a turn of the Loop at `out`.
PRIMITIVE(TURN) {
    Loop *loop = (Loop *)out;
    bool is_milestone = loop_nears_milestone(vm, loop);
    uint32_t turns = loop_next_turn(vm, loop);
    uint64_t transaction = vm->transaction;
    if (UNLIKELY(--vm->feedback.turns_left < 0)) return STATUS_OUT_OF_GAS;
    loop->turns = turns;
    loop->transaction = transaction;
    if (UNLIKELY(is_milestone)) feedback_loop_milestone(&vm->feedback, loop);
    return STATUS_RUNNING;
}

PRIMITIVE(NOTE_BRANCH) {
    frame->last_branch = (uint32_t)number;
    return STATUS_RUNNING;
}

NOTED(ADD)
NOTED(SUB)
NOTED(MUL)
NOTED(AND) // the first operand is the mask
NOTED(SIGNEXTEND)

#define PLAIN(name)                                               \
    PRIMITIVE(PLAIN_##name) {                                     \
        return system_plain_##name(vm, frame, out, in[0], in[1]); \
    }

PLAIN(CALL)
PLAIN(DELEGATECALL)
PLAIN(STATICCALL)

// The operands are an offset and a size that are paid for.
PRIMITIVE(RETURN_NEAR) {
    frame->output = (Bytes){frame->memory + in[0]->limb[0], in[1]->limb[0]};
    return STATUS_SUCCESS;
}

// Ends the frame with the operand as its status.
PRIMITIVE(FAIL) {
    return (Status)in[0]->limb[0];
}

#undef PLAIN
#undef PRIMITIVE
#undef RESULT
#undef NOTED

// Runs one op on the cache's words: run_ADD(), run_MOVE() and so on, for each opcode and primitive. The interpreter
// inlines them all, and native code calls those that it does not do in line.
#pragma once

#include "evm/fast/cache.h"
#include "evm/fast/primitives.h"

#define AT(place) cache_word(vm->cache, place)

// clang-format off
#define OPERANDS_0 NULL
#define OPERANDS_1 a
#define OPERANDS_2 OPERANDS_1, b
#define OPERANDS_3 OPERANDS_2, AT(op->c)
#define OPERANDS_4 OPERANDS_3, AT(op[1].a)
#define OPERANDS_5 OPERANDS_4, AT(op[1].b)
#define OPERANDS_6 OPERANDS_5, AT(op[1].c)
#define OPERANDS_7 OPERANDS_6, AT(op[1].out)
// clang-format on

// The caller finds the op's result and its first two operands. Returns STATUS_RUNNING, or how the frame ends.
#define RUN(name)                                                                                              \
    ALWAYS_INLINE Status run_##name(Vm *vm UNUSED, Frame *frame UNUSED, const Op *op UNUSED, Word *out UNUSED, \
                                    const Word *a UNUSED, const Word *b UNUSED)

#define RUN_FLOW(name, pops)

#define RUN_PURE(name, pops)                       \
    RUN(name) {                                    \
        *out = compute_##name(*a, *b, *AT(op->c)); \
        return STATUS_RUNNING;                     \
    }

// An opcode that tells the record where it is needs the pc at once. For any other, it matters only if the frame ends.
#define RUN_EFFECT(name, pops)                                                                  \
    RUN(name) {                                                                                 \
        bool needs_pc = OP_##name == OP_SLOAD || OP_##name >= OP_LOG0;                          \
        if (needs_pc) frame->pc = op->pc;                                                       \
        Status status = perform_##name(vm, frame, out, (const Word *const[]){OPERANDS_##pops}); \
        if (!needs_pc && UNLIKELY(status != STATUS_RUNNING)) frame->pc = op->pc;                \
        return status;                                                                          \
    }

// What comes before an op that is METERED or a HALT. False if the gas runs out.
ALWAYS_INLINE bool meter(Frame *frame, uint32_t pc, int64_t gas) {
    frame->pc = pc;
    return frame_charge(frame, gas);
}

#define RUN_METERED(name, pops)                                            \
    RUN(name) {                                                            \
        if (!meter(frame, op->pc, op->gas)) return STATUS_OUT_OF_GAS;      \
        const Word *in[] = {OPERANDS_##pops};                              \
        Word gas = word_of(vm_shown_gas(vm, frame));                       \
        if (opcode_is_call(OP_##name) && op->passes_all_gas) in[0] = &gas; \
        return perform_##name(vm, frame, out, in);                         \
    }

#define RUN_HALT RUN_METERED

#define X(name, byte, pops, pushes, gas, class) RUN_##class(name, pops)
OPCODES(X)
#undef X

#define X(name, pops, pushes, class)                                                                    \
    RUN(name) {                                                                                         \
        if (CLASS_##class >= CLASS_METERED && !meter(frame, op->pc, op->gas)) return STATUS_OUT_OF_GAS; \
        return perform_##name(vm, frame, out, (const Word *const[]){OPERANDS_##pops}, op->number);      \
    }
PRIMITIVES(X)
#undef X

// True if a branch or a flag is to report its comparison.
ALWAYS_INLINE bool is_listening(const Frame *frame, const Op *op) {
    return op->patience + frame->is_logged > 0;
}

RUN(REPORT) {
    feedback_compare(&vm->feedback, op->branch_op, a, b);
    return STATUS_RUNNING;
}

// The plain tier: one instruction at a time, each shown to the Vm's observer.
#pragma once

#include "evm/vm.h"

// Runs the frame's code to its end, from a pc with `height` words in stepper_stack().
Status stepper_run(Vm *vm, Frame *frame, uint32_t pc, uint32_t height);

Word *stepper_stack(Frame *frame);

OpcodeInfo opcode_under_older(Fork fork, uint8_t opcode);

// The row of an opcode under a fork's rules.
static inline OpcodeInfo opcode_under(Fork fork, uint8_t opcode) {
    return LIKELY(fork == FORK_OSAKA) ? opcode_info(opcode) : opcode_under_older(fork, opcode);
}

// The result of a PURE opcode, or of EXP.
Word opcode_compute(uint8_t opcode, const Word in[3]);

// The fast tier.
#pragma once

#include "evm/vm.h"

// Runs the frame's code, which must be in the state, to its end. Results, gas and writes are exactly the stepper's;
// but of two faults that both cost a frame all its gas, this may name the later one.
Status fast_run(Vm *vm, Frame *frame);

// Translation, as the executor sees it.
#pragma once

#include "evm/fast/cache.h"
#include "evm/vm.h"

// Translates the start of the code, which has a program, for calls of this shape.
Op *translate_entry(Vm *vm, const Code *code, Shape shape);

// Translates what follows a stub that execution has reached, and returns the op to go on with. Returns null, with
// the frame's status, if the frame had to be finished some other way.
Op *translate_stub(Vm *vm, Frame *frame, Op *op, Status *status);

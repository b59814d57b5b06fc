// What was compared where a call failed, or where a branch stays shut.
#pragma once

#include "sandbox/sandbox.h"

// Of a transaction whose comparisons were logged: the latest in the failing call's code at which the other way would
// not have failed at once. Null if there is none.
const Comparison *operands_deciding(const Vm *vm, const CallRecord *origin);

// "5 < 7", as safe text. Null for no comparison, or if its operands say nothing.
const char *operands_text(Arena *arena, const Sandbox *sandbox, const Comparison *comparison);

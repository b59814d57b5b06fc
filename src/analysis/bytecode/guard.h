// Tells a guard, such as a `require`, from a branch that only chooses what to do next.
#pragma once

#include "evm/code.h"

// True if the call is sure to fail, with no further branch, once the JUMPI at this pc has jumped, or has not.
bool guard_refuses(const Code *code, uint32_t branch, bool jumps);

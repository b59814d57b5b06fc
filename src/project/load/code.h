// What can be read from compiled code.
#pragma once

#include "project/contract.h"

// True if the runtime code starts as a library's does, by pushing its own address.
bool code_is_library(Bytes runtime);

void code_find_variable_ranges(Arena *arena, Contract *contract);

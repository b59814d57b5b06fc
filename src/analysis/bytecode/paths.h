// Follows the paths from one place in the code, knowing only the constants that they push. Time is bounded.
#pragma once

#include "evm/code.h"

// Where the JUMPI at this pc goes if it jumps; 0 unless that is pushed just before it.
uint32_t branch_target(const Code *code, uint32_t pc);

// True if every path fails before it makes a call or a write. `top` is the word on top of the stack, or null.
bool paths_only_fail(const Code *code, uint32_t pc, const Word *top);

// What an internal function does on the first path that returns.
typedef struct InternalCall {
    bool returns; // else the rest says nothing
    uint32_t arguments, results;
    bool stores;
    bool is_known; // its one result, for the arguments that it was given
    Word result;
} InternalCall;

// `known` are its first arguments, from the top of the stack.
InternalCall paths_call(const Code *code, uint32_t entry, const Word *known, size_t count);

// The contracts that are built into the chain. Each is a pure function, safe to call from any thread.
#pragma once

#include "evm/fork.h"
#include "evm/word.h"

typedef struct Precompile {
    // The price of a call, saturating at UINT64_MAX.
    uint64_t (*gas)(Bytes input, Fork fork);

    // Puts the answer in the arena. False for invalid input, which costs the call all its gas.
    // Only called once the price is paid.
    bool (*run)(Arena *arena, Bytes *output, Bytes input, Fork fork);
} Precompile;

// The precompile at an address under the fork's rules, or null.
const Precompile *precompile_at(Address address, Fork fork);

// The chains that forge knows by name.
#pragma once

#include "base/arena.h"

typedef struct NamedChain {
    uint64_t id;
    const char *name; // its usual one
} NamedChain;

// By any of its names, or by its id in decimal. Zeroed if forge knows none such.
NamedChain chain_called(Arena *arena, const char *alias);

// Arguments for fuzz tests, drawn much as forge draws them: a test that is sound there must not fail here for
// meeting other inputs, nor run faster for meeting smaller ones.
#pragma once

#include "abi/value.h"
#include "analysis/bytecode/constants.h"
#include "base/random.h"
#include "sandbox/sandbox.h"

// A zeroed one, with a sandbox that is set up, is ready.
typedef struct Drawer {
    const Sandbox *sandbox;
    Random random;
    Words dictionary; // what the code and the state of that set-up hold
    Arena arena;
} Drawer;

// Calldata that lasts until the next draw.
Bytes drawer_draw(Drawer *drawer, const AbiFunction *function);

void drawer_free(Drawer *drawer);

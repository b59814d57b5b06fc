// Makes a chain's state show through in one Vm, wherever that has none of its own.
#pragma once

#include "chain/chain.h"
#include "evm/vm.h"

enum { OVERLAY_MISSES = 1 << 10 };

typedef struct Miss {
    uint32_t hash, count;
} Miss;

typedef struct Overlay {
    Chain *chain; // null until it is attached
    Vm *vm;
    bool has_code; // some contract has come from the chain

    // Random keys would fetch for ever. While rationed, a call gets what is not cached only if it has just reached new
    // code, or if the same thing is missed again and again; and the latter only now and then.
    bool is_rationed;
    uint64_t rations_taken;
    Miss misses[OVERLAY_MISSES];
    Locus wishes[CHAIN_WISH_LIMIT];
    size_t wish_count;
    uint64_t first_wished; // in which transaction
} Overlay;

// Also gives the Vm the chain's block, and fills in the empty accounts that it has looked at so far. The chain may be
// changed for another, as long as no contract has come from it.
void overlay_attach(Overlay *overlay, Vm *vm, Chain *chain);

// Makes the state of chains show through in one Vm, wherever that has none of its own.
#pragma once

#include "chain/chain.h"
#include "evm/vm.h"

enum { OVERLAY_MISSES = 1 << 10 };

typedef struct Miss {
    uint32_t hash, count;
} Miss;

// An account that a view takes from another partition than its own.
typedef struct Carried {
    Address address;
    uint32_t partition;
} Carried;

enum { NO_FORK = -1 };

// Which accounts are visible. A Block names one by its number, and so it is rolled back with the block.
typedef struct View {
    int64_t fork; // the id that a suite knows it by
    uint32_t partition;
    const Carried *items;
    size_t count;
} View;

typedef struct Overlay {
    Vm *vm;                     // null until it is attached
    Chain *chain;               // the latest that a fork was on, even in what has been rolled back
    VECTOR(Chain *) partitions; // where each one's accounts come from; null for nowhere
    VECTOR(View) views;
    Map numbers; // of both
    Arena arena;

    // Random keys would fetch for ever. While rationed, a call gets what is not cached only if it has just reached new
    // code, or if the same thing is missed again and again; and the latter only now and then.
    bool is_rationed;
    uint64_t rations_taken;
    Miss misses[OVERLAY_MISSES];
    Locus wishes[CHAIN_WISH_LIMIT];
    size_t wish_count;
    Chain *wished_of;
    uint64_t first_wished; // in which transaction
} Overlay;

// Makes the chain that of partition 0, and fork 0, and gives the Vm its block. If it is null, there is no fork yet.
void overlay_attach(Overlay *overlay, Vm *vm, Chain *chain);
void overlay_free(Overlay *overlay);

// Each gives the same number for the same arguments. The serial, from 1, tells apart the partitions of one chain.
uint32_t overlay_partition(Overlay *overlay, Chain *chain, uint64_t serial);
uint64_t overlay_number_view(Overlay *overlay, View view);

// The one in force.
static inline View overlay_view(const Overlay *overlay) {
    return overlay->vm ? overlay->views.items[overlay->vm->block.view] : (View){.fork = NO_FORK};
}

// Null without an active fork.
static inline Chain *overlay_active_chain(const Overlay *overlay) {
    return overlay->vm ? overlay->partitions.items[overlay_view(overlay).partition] : NULL;
}

uint32_t view_partition_of(View view, Address address);

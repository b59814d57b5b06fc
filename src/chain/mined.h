// A transaction that a chain has mined, and its place there.
#pragma once

#include "chain/chains.h"
#include "evm/envelope.h"

typedef struct Mined {
    Envelope envelope;
    ChainHeader header;
    struct {
        const Envelope *items;
        size_t count;
    } earlier; // in the same block, without those of kinds that Ethereum does not have
} Mined;

// Asks the node that the chain is from.
MUST_USE bool mined_find(Arena *arena, Mined *mined, Chains *chains, const Chain *chain, Word hash, Error *error);

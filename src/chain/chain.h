// The state of a real chain at one block, read from the cache or else from a node. Any thread may use it.
#pragma once

#include "base/rpc.h"
#include "chain/fact.h"

// What all of a run's chains may ask of nodes.
typedef struct Quota {
    atomic_uint_least64_t requests; // made so far, counting each in a batch
    uint64_t limit;
    const atomic_bool *_Atomic stop; // abandons those under way; may be null
} Quota;

enum { CHAIN_WISH_LIMIT = 16 };

typedef struct Chain Chain;

// The node may be null. A cause that is not null says why it is known to be failing.
Chain *chain_new(const ChainHeader *header, Rpc *node, Quota *quota, const char *cause);
void chain_free(Chain *chain);

const ChainHeader *chain_header(const Chain *chain);

// Null if it has not been fetched. A fact lasts as long as the chain.
const ChainFact *chain_recall(Chain *chain, const Locus *locus);

// Waits for the node if need be, which holds up no thread that wants something else. Null if the fetch fails, or the
// quota is used up; the first time, a warning says which.
const ChainFact *chain_fetch(Chain *chain, const Locus *locus);

// Fetches up to CHAIN_WISH_LIMIT in one batch, unless half the quota is used up.
void chain_wish_for(Chain *chain, const Locus *loci, size_t count);

// For how many seconds state has been refused because a node that had answered went on to fail.
double chain_outage(Chain *chain);

// Tells the user, the first time, why calls are dropped.
void chain_note_fault(Chain *chain, const char *cause);

// The same for calls to code that is not the EVM's, once for each address. The kind is from foreign_kind().
void chain_note_foreign_call(Chain *chain, Address address, const char *kind);

// Why a fetch first failed, or else why a call was first dropped, or null.
const char *chain_fault(Chain *chain);

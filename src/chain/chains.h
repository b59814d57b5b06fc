// The chains that one run forks. Each is pinned to its block when it is first asked for. Any thread may use this.
#pragma once

#include "chain/chain.h"

// A block to fork. The URL may hold a key, so it is never shown or stored.
typedef struct ChainRequest {
    const char *url; // null for no fork
    uint64_t block;  // 0 for the node's latest, unless it is exact
    bool is_exact;
} ChainRequest;

typedef struct ChainOptions {
    ChainRequest request;         // the user's own, which overrides a suite's settings
    uint64_t request_limit, rate; // in all, and each second; 0 for the usual limit, and for none
    // For a replay: the block to use for its number and for the latest, on its chain. If it is cached, no node is
    // needed.
    struct {
        uint64_t chain_id, number;
        Word hash;        // zero for none
        bool is_at_start; // and not where the suite selects it
    } pinned;
} ChainOptions;

typedef struct Chains Chains;

Chains *chains_new(const ChainOptions *options);
void chains_free(Chains *chains);

// The same chain for the same request. If the node fails, the block that it last gave will do, with a warning.
// The URL may be null only for the pinned block.
MUST_USE Chain *chains_open(Chains *chains, ChainRequest request, Error *error);

// The same node at another block.
MUST_USE Chain *chains_reopen(Chains *chains, const Chain *chain, uint64_t block, Error *error);

// That of the node that the chain is from. Null if it has none.
const char *chains_url(Chains *chains, const Chain *chain);

// True for a JSON-RPC method that is known to change nothing.
bool chains_may_send(const char *method);

// The result of a call of such a method, [method, parameters], which is released. The node is asked once in a run.
// The result lasts as long as the chains.
MUST_USE const json_t *chains_ask(Chains *chains, const char *url, json_t *call, Error *error);

// The hash of the chain's block or an earlier one. If it cannot be had, the chain's fault says why.
MUST_USE bool chains_find_hash(Chains *chains, Chain *chain, uint64_t number, Word *hash);

// The first of any chain's; see chain_fault().
const char *chains_fault(Chains *chains);

// Once this flag is set, requests are abandoned. It may be null.
void chains_stop_on(Chains *chains, const atomic_bool *stop);

uint64_t chains_request_count(const Chains *chains);

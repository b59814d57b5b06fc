// One thing that a chain holds at a block: an account, or a slot of its storage.
#pragma once

#include "chain/header.h"

typedef struct Locus {
    Address address;
    Word key; // zero for the account itself
    bool is_slot;
} Locus;

typedef struct ChainFact {
    Locus locus;
    Word value; // the slot's, or the account's balance
    uint64_t nonce;
    Bytes code;
} ChainFact;

static inline uint64_t locus_hash(const Locus *locus) {
    return hash_mix(word_hash(locus->address) + locus->is_slot, word_hash(locus->key));
}

static inline bool locus_equal(const Locus *a, const Locus *b) {
    return a->is_slot == b->is_slot && word_equal(a->address, b->address) && word_equal(a->key, b->key);
}

// Adds to an array the JSON-RPC calls that ask for it.
void fact_add_calls(json_t *calls, const Locus *locus, uint64_t block);

// Reads the results of those calls, from `*next` on, and moves that past them. The fact must have its locus.
MUST_USE bool fact_read_results(Arena *arena, ChainFact *fact, const json_t *results, size_t *next);

// A line of the cache: [address, key, value] or [address, balance, nonce, code].
void fact_print(Text *text, const ChainFact *fact);
MUST_USE bool fact_parse(Arena *arena, ChainFact *fact, Bytes line);

// What has been fetched from chains, on disk, in the user's cache. docs/reference/formats.md describes the files.
// A block's state never changes, so nothing here goes stale, and any number of runs may share it.
#pragma once

#include "chain/fact.h"

// False if the block is not there. The error is then empty, unless the block is of a newer format.
MUST_USE bool chain_cache_read_header(ChainHeader *header, Word hash, Error *error);
MUST_USE bool chain_cache_write_header(const ChainHeader *header, Error *error);

// The block that a node last gave for a number, or with 0, as its latest. Only a hash of the URL is kept.
MUST_USE bool chain_cache_read_pin(Word *hash, const char *url, uint64_t number);
MUST_USE bool chain_cache_write_pin(Word hash, const char *url, uint64_t number, Error *error);

// The hash of an earlier block of the same chain.
MUST_USE bool chain_cache_read_ancestor(Word *ancestor, Word hash, uint64_t number);
MUST_USE bool chain_cache_write_ancestor(Word ancestor, Word hash, uint64_t number, Error *error);

// Shows each of the block's facts. A line that was cut short is left out, and so is fetched again.
void chain_cache_read_facts(Arena *arena, Word hash, void (*take)(void *context, const ChainFact *fact), void *context);
MUST_USE bool chain_cache_add_facts(Word hash, const ChainFact *facts, size_t count, Error *error);

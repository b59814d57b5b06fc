// Where one Vm's translations live. Ops and words are each one fixed block, so nothing in them ever moves, and the
// pages that are never used cost nothing. When it is full, code runs on the stepper until vm_tidy() empties it.
#pragma once

#include "base/map.h"
#include "evm/fast/entry_points.h"
#include "evm/fork.h"

enum {
    CACHE_DEFAULT_CAPACITY = 1 << 20,
    REGISTER_COUNT = STACK_LIMIT + 3, // one per stack item, two for operands that outlive their pop, one spare
    CACHE_MARGIN = 4 * STACK_LIMIT,   // more ops or words than one instruction or one new program takes
};

// The translation of one code.
typedef struct Program {
    EntryPoints entry_points;
    Place registers;
    uint32_t registers_used;
    uint32_t running; // frames that are in it now
} Program;

typedef struct CodeCache {
    Op *ops, *next_op;
    Word *words; // each program's registers, and the constants that all share
    size_t word_count, capacity;
    const void *const *handlers; // by OpKind
    Fork fork;                   // that all its translations are for
    Map constants, joins;
    Map families; // how many programs each has
    Arena arena;
} CodeCache;

// The capacity counts ops, and words too.
CodeCache *cache_new(size_t capacity);
void cache_free(CodeCache *cache);

bool cache_is_full(const CodeCache *cache);
// Counts a run of code that has no translation. A factory can make a new copy for every call, each with its own
// immutables, so once a few are translated, the others must first show that they last.
bool cache_wants(CodeCache *cache, Code *code);

// Every Program and Op becomes invalid.
void cache_clear(CodeCache *cache);

Program *cache_add_program(CodeCache *cache, const Code *code);
Place cache_constant(CodeCache *cache, Word value);

static inline Word *cache_word(const CodeCache *cache, Place place) {
    return &cache->words[place / sizeof(Word)];
}

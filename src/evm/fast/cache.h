// Where one Vm's translations live. Ops, words and native code are parts of one fixed mapping, so nothing in them ever
// moves, native code reaches the rest by short offsets, and the pages that are never used cost nothing. When it is
// full, code runs on the stepper until vm_tidy() empties it.
#pragma once

#include "base/map.h"
#include "evm/fast/entry_points.h"
#include "evm/fork.h"
#include "evm/native/space.h"

enum {
    CACHE_DEFAULT_CAPACITY = 1 << 20,
    // A pair for each stack item, two for operands that outlive their pop, and a spare.
    REGISTER_COUNT = 2 * (STACK_LIMIT + 3),
    CACHE_MARGIN = 4 * STACK_LIMIT, // more ops or constants than one instruction takes
};

// The translation of one code.
typedef struct Program {
    EntryPoints entry_points;
    Place registers;
    uint32_t registers_used;
    uint32_t running;     // frames that are in it now
    uint32_t near_memory; // the most that any of its paths uses without a check
} Program;

typedef struct CodeCache {
    Word *words; // the constants that all programs share, and then each one's registers
    Op *ops, *next_op;
    Op *first_exit; // the targets of branches start as stubs, which fill the ops from their end
    size_t capacity, constant_count, program_count;
    Place registers; // the first program's
    Fork fork;       // that all its translations are for
    NativeSpace native;
    Map constants, joins;
    Map families; // how many programs each has
    Arena arena;
} CodeCache;

// The capacity counts ops, and constants too.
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
// A zeroed place among the constants, for an op's own use.
Place cache_add_word(CodeCache *cache);

static inline Word *cache_word(const CodeCache *cache, Place place) {
    return (Word *)((uint8_t *)cache->words + place);
}

static inline bool cache_is_constant(const CodeCache *cache, Place place) {
    return place < cache->registers;
}

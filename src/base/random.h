// A small, fast generator (wyrand). The same seed gives the same numbers on every machine.
// Draw at most once among a call's arguments: compilers differ in the order that they evaluate them.
#pragma once

#include "base/hash.h"

typedef struct Random {
    uint64_t state;
} Random;

static inline Random random_seeded(uint64_t seed) {
    return (Random){hash_mix(1, seed)};
}

static inline uint64_t random_next(Random *random) {
    random->state += 0xa0761d6478bd642f;
    return hash_fold(random->state, random->state ^ 0xe7037ed1a0b428db);
}

// A number in [0, bound), or 0 if the bound is 0.
static inline uint64_t random_below(Random *random, uint64_t bound) {
    return (uint64_t)((unsigned __int128)random_next(random) * bound >> 64);
}

static inline bool random_one_in(Random *random, uint64_t times) {
    return random_below(random, times) == 0;
}

// A number in [0, 1).
static inline double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

// An element of anything that has `items` and a `count` above zero.
#define RANDOM_ITEM(random, list) ((list)->items[random_below(random, (list)->count)])

// What the hashes seen in a run were hashes of.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "evm/word.h"

typedef struct Preimage {
    Word hash;
    Bytes input;
} Preimage;

// A zeroed one is empty.
typedef struct Preimages {
    VECTOR(Preimage) list;
    Map by_hash;
    Arena arena;
} Preimages;

// Keeps a copy, unless the input is long. Once there are very many, the earlier ones are forgotten.
void preimages_add(Preimages *preimages, Word hash, Bytes input);

// Null if the hash is not known. The pointer lasts until the next addition.
const Preimage *preimages_find(const Preimages *preimages, Word hash);

void preimages_free(Preimages *preimages);

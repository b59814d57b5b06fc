#include "analysis/layout/preimages.h"

enum { INPUT_LIMIT = 16 * WORD_SIZE, COUNT_LIMIT = 1 << 15 };

void preimages_add(Preimages *preimages, Word hash, Bytes input) {
    if (input.size > INPUT_LIMIT || map_find(&preimages->by_hash, hash.limb[0])) return;
    if (preimages->list.count == COUNT_LIMIT) preimages_free(preimages); // the latest matter most
    map_at(&preimages->by_hash, hash.limb[0])->number = preimages->list.count;
    vector_push(&preimages->list, (Preimage){hash, bytes_copy(&preimages->arena, input)});
}

const Preimage *preimages_find(const Preimages *preimages, Word hash) {
    const MapValue *index = map_find(&preimages->by_hash, hash.limb[0]);
    const Preimage *preimage = index ? &preimages->list.items[index->number] : NULL;
    return preimage && word_equal(preimage->hash, hash) ? preimage : NULL;
}

void preimages_free(Preimages *preimages) {
    vector_free(&preimages->list);
    map_free(&preimages->by_hash);
    arena_free(&preimages->arena);
    *preimages = (Preimages){0};
}

#include "search/mutate/encoded.h"

#include "search/mutate/values.h"

enum { WORD_LIMIT = 4 };

static Word any_word(Generator *gen, const Call *call) {
    return one_in(gen, 2) ? values_address(gen, call) : values_number(gen, WORD_BITS);
}

Bytes encoded_any(Generator *gen, const Call *call) {
    size_t start = one_in(gen, 2) ? SELECTOR_SIZE : 0, size = start + WORD_SIZE * (1 + below(gen, WORD_LIMIT));
    uint8_t *data = arena_take(&gen->scratch, size);
    word_store(data, word_shl(values_number(gen, 8 * SELECTOR_SIZE), WORD_BITS - 8 * SELECTOR_SIZE));
    for (size_t at = start; at < size; at += WORD_SIZE) word_store(data + at, any_word(gen, call));
    return (Bytes){data, size};
}

Bytes encoded_changed(Generator *gen, const Call *call) {
    uint8_t *data = arena_copy(&gen->scratch, call->data.data, call->data.size);
    size_t at = call->data.size % WORD_SIZE + WORD_SIZE * below(gen, call->data.size / WORD_SIZE);
    word_store(data + at, any_word(gen, call));
    return (Bytes){data, call->data.size};
}

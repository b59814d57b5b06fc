#include "samples.h"

#include "check.h"

Word sample_number(const char *text) {
    Word word = {0};
    if (!word_parse(&word, text)) fail_msg("not a number: %s", text);
    return word;
}

Bytes sample_hex(Arena *arena, const char *hex) {
    Bytes bytes = {0};
    if (!bytes_from_hex(arena, &bytes, hex)) fail_msg("not hexadecimal: %s", hex);
    return bytes;
}

Bytes sample_words(Arena *arena, const char *numbers) {
    Bytes bytes = {0};
    for (const char *next = numbers; *next; next += strspn(next, " ")) {
        int length = (int)strcspn(next, " ");
        uint8_t word[WORD_SIZE];
        word_store(word, sample_number(arena_printf(arena, "0x%.*s", length, next)));
        bytes = bytes_join(arena, bytes, (Bytes){word, sizeof word});
        next += length;
    }
    return bytes;
}

Bytes sample_random_bytes(Arena *arena, Random *random, size_t size) {
    uint8_t *data = arena_take(arena, size);
    for (size_t i = 0; i < size; i++) data[i] = (uint8_t)random_next(random);
    return (Bytes){data, size};
}

static uint64_t edge_limb(Random *random) {
    static const uint64_t EDGES[] = {0, 0, 1, 2, INT64_MAX, 1ull << 63, (1ull << 63) + 1, UINT64_MAX - 1, UINT64_MAX};
    return random_one_in(random, 5) ? random_next(random) : EDGES[random_below(random, COUNT_OF(EDGES))];
}

Word sample_random_word(Random *random) {
    Word word = {0};
    switch (random_below(random, 6)) {
    case 0: return word_of(random_below(random, 300));
    case 1: return word_not(word_of(random_below(random, 4)));
    case 2:
        word = word_shl(word_of(1), random_below(random, WORD_BITS));
        return word_sub(word_add(word, word_of(random_below(random, 3))), word_of(1));
    case 3:
        for (int i = 0; i < 4; i++) word.limb[i] = random_next(random);
        return random_one_in(random, 3) ? word : word_shr(word, random_below(random, WORD_BITS));
    default:
        for (uint64_t i = 1 + random_below(random, 4); i--;) word.limb[i] = edge_limb(random);
        return word;
    }
}

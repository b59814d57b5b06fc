#include "curve_inputs.h"

#include "check.h"

// From Ethereum's trusted setup: its secret times the generator of G1, and that generator.
#define SECRET_IN_G1 "ad3eb50121139aa34db1d545093ac9374ab7bca2c0f3bf28e27c8dcd8fc7cb42d25926fc0c97b336e9f0fb35e5a04c81"
#define ONE_IN_G1 "97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb"

Bytes curve_run(Arena *arena, uint64_t address, Bytes input) {
    Bytes output;
    assert_true(precompile_at(word_of(address), FORK_OSAKA)->run(arena, &output, input, FORK_OSAKA));
    return output;
}

static Bytes bytes_of_word(Arena *arena, Word word) {
    return sample_words(arena, word_hex(word, 1).text + 2);
}

Bytes curve_claim(Arena *arena, Word z, Word y) {
    Bytes hash = bytes_after(curve_run(arena, SHA_256, sample_hex(arena, SECRET_IN_G1)), 1);
    Bytes claim = bytes_join(arena, sample_hex(arena, "01"), hash);
    claim = bytes_join(arena, claim, bytes_join(arena, bytes_of_word(arena, z), bytes_of_word(arena, y)));
    return bytes_join(arena, claim, sample_hex(arena, SECRET_IN_G1 ONE_IN_G1));
}

static Bytes element(Arena *arena, Random *random) {
    Bytes high = bytes_of_word(arena, word_of(random_next(random)));
    return bytes_join(arena, high, bytes_of_word(arena, sample_random_word(random)));
}

static Bytes point(Arena *arena, Random *random, uint64_t map) {
    Bytes mapped = curve_run(arena, map, curve_input(arena, random, map));
    return random_below(random, 8) ? mapped : (Bytes){arena_alloc(arena, mapped.size), mapped.size};
}

Bytes curve_input(Arena *arena, Random *random, uint64_t address) {
    Word number = sample_random_word(random);
    if (address == KZG) return curve_claim(arena, word_shr(number, 2), word_shr(number, 2));
    if (address == BLS_G1_MAP) return element(arena, random);
    uint64_t map = address == BLS_G2_ADD || address == BLS_G2_MSM ? BLS_G2_MAP : BLS_G1_MAP;
    Bytes first = address == BLS_G2_MAP ? element(arena, random) : point(arena, random, map);
    if (address == BLS_G2_MAP) return bytes_join(arena, first, element(arena, random));
    if (address == BLS_G1_ADD || address == BLS_G2_ADD) return bytes_join(arena, first, point(arena, random, map));
    Bytes second = address == BLS_PAIRING ? point(arena, random, BLS_G2_MAP) : bytes_of_word(arena, number);
    Bytes more = random_below(random, 2) ? curve_input(arena, random, address) : (Bytes){0};
    return bytes_join(arena, bytes_join(arena, first, second), more);
}

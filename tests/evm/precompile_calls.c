#include "precompile_calls.h"

#include "check.h"

uint64_t price_of(uint64_t address, Bytes input, Fork fork) {
    return precompile_at(word_of(address), fork)->gas(input, fork);
}

const char *answer_of(Arena *arena, uint64_t address, Bytes input, Fork fork) {
    Bytes output;
    if (!precompile_at(word_of(address), fork)->run(arena, &output, input, fork)) return "refused";
    return bytes_to_hex(arena, output);
}

void expect_answer(uint64_t address, const char *input, const char *answer) {
    Arena arena = {0};
    const char *actual = answer_of(&arena, address, sample_words(&arena, input), FORK_OSAKA);
    const char *expected = answer ? bytes_to_hex(&arena, sample_words(&arena, answer)) : "refused";
    if (strcmp(actual, expected) != 0) fail_msg("the answer to %s is %s, not %s", input, expected, actual);
    arena_free(&arena);
}

#include "check.h"
#include "precompile_calls.h"

#define HUGE "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff "

static Bytes input_of(Arena *arena, const char *sizes, const char *operands) {
    return bytes_join(arena, sample_words(arena, sizes), sample_hex(arena, operands));
}

static void expect_power(Fork fork, const char *sizes, const char *operands, const char *answer) {
    Arena arena = {0};
    assert_string_equal(answer_of(&arena, MODEXP, input_of(&arena, sizes, operands), fork), answer);
    arena_free(&arena);
}

TEST(powers_are_as_long_as_the_modulus) {
    for (Fork fork = FORK_CANCUN; fork <= FORK_OSAKA; fork++) {
        expect_power(fork, "1 1 2", "020a03e8", "0x0018");
        expect_power(fork, "1 1 2", "020a03e8ffff", "0x0018");
        expect_power(fork, "1 1 2", "020a03", "0x0100"); // the modulus is 0x0300
        expect_power(fork, "0 0 1", "07", "0x01");
        expect_power(fork, "0 0 1", "01", "0x00");
        expect_power(fork, "0 1 2", "050007", "0x0000");
        expect_power(fork, "1 1 2", "020a", "0x0000");
        expect_power(fork, "1 1 0", "020a", "0x");
        expect_power(fork, "", "", "0x");
    }
}

// Fermat's little theorem, for the prime of EIP-198's example.
TEST(a_large_power_is_right) {
    expect_answer(MODEXP,
                  "20 20 20 3 "
                  "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2e "
                  "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f",
                  "1");
}

TEST(osaka_refuses_an_operand_over_1024_bytes) {
    const char *const too_long[] = {"401 0 1", "0 401 1", "0 0 401", "0 401 0", ("0 " HUGE "0")};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(too_long); i++) {
        Bytes input = sample_words(&arena, too_long[i]);
        assert_string_equal(answer_of(&arena, MODEXP, input, FORK_OSAKA), "refused");
        assert_string_not_equal(answer_of(&arena, MODEXP, input, FORK_PRAGUE), "refused");
    }
    expect_power(FORK_OSAKA, "400 400 400", "", arena_printf(&arena, "0x%02048d", 0));
    arena_free(&arena);
}

TEST(osaka_raises_the_price) {
    static const struct {
        const char *sizes, *exponent;
        uint64_t before, after;
    } CASES[] = {
        // The "nagydani" rows of EIP-7883's table.
        {"40 1 40", "02", 200, 500},
        {"40 3 40", "010001", 341, 2048},
        {"80 1 80", "03", 200, 512},
        {"80 3 80", "010001", 1365, 8192},
        {"100 1 100", "02", 341, 2048},
        {"200 3 200", "010001", 21845, 131072},
        {"400 3 400", "010001", 87381, 524288},
        // The corners of its formula.
        {"0 0 0", "", 200, 500},
        {"20 20 20", "80", 1360, 4080},
        {"1 20 1", "80", 200, 4080},
        {"21 20 1", "80", 2125, 12750},
        {"1 20 21", "0001", 2000, 12000},
        {"20 21 20", "80", 1402, 4336},
        {"20 40 20", "00", 1365, 8192},
        {"400 0 0", "", 5461, 32768},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Bytes input = sample_words(&arena, CASES[i].sizes);
        size_t base_size = word_at(input, 0).limb[0];
        input = bytes_join(&arena, input, (Bytes){arena_alloc(&arena, base_size), base_size});
        input = bytes_join(&arena, input, sample_hex(&arena, CASES[i].exponent));
        assert_int_equal(price_of(MODEXP, input, FORK_CANCUN), CASES[i].before);
        assert_int_equal(price_of(MODEXP, input, FORK_PRAGUE), CASES[i].before);
        assert_int_equal(price_of(MODEXP, input, FORK_OSAKA), CASES[i].after);
    }
    arena_free(&arena);
}

TEST(prices_saturate) {
    const char *const sizes[] = {HUGE "0 0", "0 0 " HUGE, "1 " HUGE "1", HUGE HUGE HUGE, "0 0 10000000000000001"};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (Fork fork = FORK_CANCUN; fork <= FORK_OSAKA; fork++)
            assert_int_equal(price_of(MODEXP, sample_words(&arena, sizes[i]), fork), UINT64_MAX);
    assert_int_equal(price_of(MODEXP, sample_words(&arena, "0 " HUGE "0"), FORK_PRAGUE), 200);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_are_as_long_as_the_modulus),
        cmocka_unit_test(a_large_power_is_right),
        cmocka_unit_test(osaka_refuses_an_operand_over_1024_bytes),
        cmocka_unit_test(osaka_raises_the_price),
        cmocka_unit_test(prices_saturate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The word's arithmetic, held to GMP's.
#include <gmp.h>

#include "check.h"
#include "samples.h"

enum { ROUNDS = 100000 };

// Three operands, as words and as GMP's numbers, both unsigned and in two's complement.
typedef struct Case {
    Word a, b, c;
    mpz_t x, y, z, signed_x, signed_y, expected, spare;
} Case;

static void number_of(mpz_t number, Word word) {
    mpz_import(number, 4, -1, sizeof(uint64_t), 0, 0, word.limb);
}

// Reads the lowest bits of a number in two's complement.
static void as_signed(mpz_t out, const mpz_t number, unsigned bits) {
    if (mpz_tstbit(number, bits - 1))
        mpz_cdiv_r_2exp(out, number, bits);
    else
        mpz_fdiv_r_2exp(out, number, bits);
}

// Compares a result with `expected`, modulo 2^256.
static void expect(Case *test, const char *operation, Word actual) {
    Word expected = {0};
    mpz_fdiv_r_2exp(test->spare, test->expected, WORD_BITS);
    mpz_export(expected.limb, NULL, -1, sizeof(uint64_t), 0, 0, test->spare);
    if (memcmp(&actual, &expected, sizeof actual) != 0)
        fail_msg("%s of %s, %s, %s is %s, not %s", operation, word_hex(test->a, 1).text, word_hex(test->b, 1).text,
                 word_hex(test->c, 1).text, word_hex(expected, 1).text, word_hex(actual, 1).text);
}

static void expect_small(Case *test, const char *operation, uint64_t actual, uint64_t expected) {
    mpz_set_ui(test->expected, expected);
    expect(test, operation, word_of(actual));
}

typedef void Check(Case *test);

static void check_case(Check *check, Word a, Word b, Word c) {
    Case test = {.a = a, .b = b, .c = c};
    mpz_inits(test.x, test.y, test.z, test.signed_x, test.signed_y, test.expected, test.spare, NULL);
    number_of(test.x, a);
    number_of(test.y, b);
    number_of(test.z, c);
    as_signed(test.signed_x, test.x, WORD_BITS);
    as_signed(test.signed_y, test.y, WORD_BITS);
    check(&test);
    mpz_clears(test.x, test.y, test.z, test.signed_x, test.signed_y, test.expected, test.spare, NULL);
}

// Every triple of the extremes, then seeded random ones.
static void check_many(Check *check, int rounds) {
    const Word edges[] = {word_of(0),          word_of(1),     word_of(2),
                          word_mask(64),       word_mask(128), word_mask(192),
                          word_mask(255),      WORD_MAX,       word_not(word_mask(255)),
                          {{0, 1, 0, 0}},      {{0, 0, 1, 0}}, {{0, 0, 0, 1}},
                          word_not(word_of(1))};
    const size_t count = COUNT_OF(edges);
    for (size_t i = 0; i < count * count * count; i++)
        check_case(check, edges[i % count], edges[i / count % count], edges[i / count / count]);
    Random random = random_seeded(1);
    for (int i = 0; i < rounds; i++) {
        Word a = sample_random_word(&random), b = sample_random_word(&random), c = sample_random_word(&random);
        check_case(check, a, b, c);
    }
}

static void check_wrapping(Case *test) {
    const struct {
        const char *name;
        void (*reference)(mpz_ptr, mpz_srcptr, mpz_srcptr);
        Word plain;
    } operations[] = {
        {"add", mpz_add, word_add(test->a, test->b)},
        {"sub", mpz_sub, word_sub(test->a, test->b)},
        {"mul", mpz_mul, word_mul(test->a, test->b)},
    };
    Word results[3];
    const bool wraps[] = {word_add_wraps(&results[0], test->a, test->b), word_sub_wraps(&results[1], test->a, test->b),
                          word_mul_wraps(&results[2], test->a, test->b)};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        operations[i].reference(test->expected, test->x, test->y);
        expect(test, operations[i].name, operations[i].plain);
        expect(test, operations[i].name, results[i]);
        bool is_outside = mpz_sgn(test->expected) < 0 || mpz_sizeinbase(test->expected, 2) > WORD_BITS;
        expect_small(test, operations[i].name, wraps[i], is_outside);
    }
    mpz_neg(test->expected, test->x);
    expect(test, "negate", word_negate(test->a));
}

static void check_division(Case *test) {
    mpz_set_ui(test->expected, 0);
    bool divides = mpz_sgn(test->y);
    if (divides) mpz_tdiv_q(test->expected, test->x, test->y);
    expect(test, "div", word_div(test->a, test->b));
    if (divides) mpz_tdiv_r(test->expected, test->x, test->y);
    expect(test, "mod", word_mod(test->a, test->b));
    if (divides) mpz_tdiv_q(test->expected, test->signed_x, test->signed_y);
    expect(test, "signed div", word_signed_div(test->a, test->b));
    if (divides) mpz_tdiv_r(test->expected, test->signed_x, test->signed_y);
    expect(test, "signed mod", word_signed_mod(test->a, test->b));
}

static void expect_reduced(Case *test, const char *operation, Word actual) {
    if (mpz_sgn(test->z))
        mpz_mod(test->expected, test->expected, test->z);
    else
        mpz_set_ui(test->expected, 0);
    expect(test, operation, actual);
}

static void check_modular(Case *test) {
    mpz_add(test->expected, test->x, test->y);
    expect_reduced(test, "addmod", word_addmod(test->a, test->b, test->c));
    mpz_mul(test->expected, test->x, test->y);
    expect_reduced(test, "mulmod", word_mulmod(test->a, test->b, test->c));
    mpz_mul(test->expected, test->x, mpz_sgn(test->z) ? test->y : test->z);
    if (mpz_sgn(test->z)) mpz_tdiv_q(test->expected, test->expected, test->z);
    if (mpz_sizeinbase(test->expected, 2) > WORD_BITS) mpz_set_si(test->expected, -1);
    expect(test, "mul div", word_mul_div(test->a, test->b, test->c));
}

static void check_power(Case *test) {
    mpz_ui_pow_ui(test->spare, 2, WORD_BITS);
    mpz_powm(test->expected, test->x, test->y, test->spare);
    expect(test, "exp", word_exp(test->a, test->b));
}

static void check_comparisons(Case *test) {
    expect_small(test, "less", word_less(test->a, test->b), mpz_cmp(test->x, test->y) < 0);
    expect_small(test, "signed less", word_signed_less(test->a, test->b), mpz_cmp(test->signed_x, test->signed_y) < 0);
    expect_small(test, "equal", word_equal(test->a, test->b), mpz_cmp(test->x, test->y) == 0);
    expect_small(test, "is zero", word_is_zero(test->a), mpz_sgn(test->x) == 0);
    expect_small(test, "is negative", word_is_negative(test->a), mpz_sgn(test->signed_x) < 0);
    expect_small(test, "bit length", word_bit_length(test->a), mpz_sgn(test->x) ? mpz_sizeinbase(test->x, 2) : 0);
    expect_small(test, "clamp", word_clamp(test->a), mpz_fits_ulong_p(test->x) ? mpz_get_ui(test->x) : UINT64_MAX);
}

static void check_bits(Case *test) {
    mpz_and(test->expected, test->x, test->y);
    expect(test, "and", word_and(test->a, test->b));
    mpz_ior(test->expected, test->x, test->y);
    expect(test, "or", word_or(test->a, test->b));
    mpz_xor(test->expected, test->x, test->y);
    expect(test, "xor", word_xor(test->a, test->b));
    mpz_com(test->expected, test->x);
    expect(test, "not", word_not(test->a));
    mpz_fdiv_r_2exp(test->expected, test->x, 160);
    expect(test, "address", word_to_address(test->a));
}

static void check_shifts(Case *test) {
    uint64_t shift = word_clamp(test->b), enough = MIN(shift, 1000);
    mpz_mul_2exp(test->expected, test->x, enough);
    expect(test, "shl", word_shl(test->a, shift));
    mpz_fdiv_q_2exp(test->expected, test->x, enough);
    expect(test, "shr", word_shr(test->a, shift));
    mpz_fdiv_q_2exp(test->expected, test->signed_x, enough);
    expect(test, "sar", word_sar(test->a, shift));
    if (shift > WORD_BITS) return;
    mpz_fdiv_r_2exp(test->expected, test->x, shift);
    expect(test, "mask", word_and(test->a, word_mask((unsigned)shift)));
    if (!shift) return;
    as_signed(test->expected, test->x, (unsigned)shift);
    expect(test, "sign extend", word_sign_extend(test->a, (unsigned)shift));
}

static void check_conversions(Case *test) {
    char text[100];
    mpz_set(test->expected, test->x);
    assert_string_equal(word_decimal(test->a).text, mpz_get_str(text, 10, test->x));
    expect(test, "parse", sample_number(text));
    gmp_snprintf(text, sizeof text, "0x%040Zx", test->x);
    assert_string_equal(word_hex(test->a, 40).text, text);
    expect(test, "parse", sample_number(text));

    uint8_t bytes[WORD_SIZE];
    word_store(bytes, test->a);
    mpz_import(test->expected, sizeof bytes, 1, 1, 0, 0, bytes);
    expect(test, "store", test->a);
    expect(test, "load", word_load(bytes));
    size_t cut = test->b.limb[0] % (WORD_SIZE + 1);
    mpz_mul_2exp(test->expected, test->x, 8 * cut);
    expect(test, "at", word_at((Bytes){bytes, sizeof bytes}, cut));
    mpz_fdiv_q_2exp(test->expected, test->x, 8 * cut);
    expect(test, "of bytes", word_of_bytes((Bytes){bytes, WORD_SIZE - cut}));
}

TEST(sums_and_products_wrap_and_say_so) {
    check_many(check_wrapping, ROUNDS);
}

TEST(division_matches) {
    check_many(check_division, ROUNDS);
}

// Random limbs all but never take these paths.
TEST(long_division_corrects_its_guesses) {
    const uint64_t top = 1ull << 63, max = UINT64_MAX;
    const Word cases[][2] = {
        {{{0, 0, top, top - 1}}, {{1, 0, top, 0}}},     // too large even after the two-limb test: adds the divisor back
        {{{3, 0, top, 0}}, {{1, 0, top >> 2, 0}}},      // the same, with a divisor to normalise
        {{{0, max - 1, top, 0}}, {{max, top, 0, 0}}},   // equal top limbs, and the guess's remainder overflows
        {{{0, 0, top, 0}}, {{max, top, 0, 0}}},         // equal top limbs, and the guess is lowered
        {{{0, 0, top - 1, 0}}, {{max, top, 0, 0}}},     // the guess is two too large
        {{{0, max - 1, 0, top}}, {{max, 0, top, 0}}},   // two equal top limbs
        {{{max, max, max, max}}, {{max, max, max, 1}}}, // the largest shift
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_case(check_division, cases[i][0], cases[i][1], word_of(0));
        for (int limbs = 0; limbs < 4; limbs++)
            check_case(check_modular, cases[i][0], word_shl(word_of(1), 64 * (uint64_t)limbs), cases[i][1]);
    }
}

// One below a multiple of the divisor, the top limbs suggest a quotient that is one too large.
static void check_near_multiple(Case *test) {
    Word factor = word_shr(test->a, word_bit_length(test->b)), multiple = word_mul(factor, test->b);
    check_case(check_division, multiple, test->b, test->c);
    check_case(check_division, word_sub(multiple, word_of(1)), test->b, test->c);
}

TEST(division_matches_next_to_a_multiple) {
    check_many(check_near_multiple, ROUNDS / 2);
}

TEST(modular_arithmetic_matches) {
    check_many(check_modular, ROUNDS);
}

TEST(powers_match) {
    check_many(check_power, ROUNDS / 20);
}

TEST(comparisons_match) {
    check_many(check_comparisons, ROUNDS);
}

TEST(bitwise_operations_match) {
    check_many(check_bits, ROUNDS / 20);
}

TEST(shifts_match) {
    check_many(check_shifts, ROUNDS);
}

TEST(text_and_bytes_match) {
    check_many(check_conversions, ROUNDS / 20);
}

TEST(parsing_refuses_what_is_not_a_word) {
    const char *const texts[] = {
        "",
        "0x",
        "-1",
        "1 ",
        "12a",
        "0xg",
        "1.0",
        "115792089237316195423570985008687907853269984665640564039457584007913129639936",
        "0x10000000000000000000000000000000000000000000000000000000000000000",
    };
    Word word;
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_false(word_parse(&word, texts[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_and_products_wrap_and_say_so),
        cmocka_unit_test(division_matches),
        cmocka_unit_test(long_division_corrects_its_guesses),
        cmocka_unit_test(division_matches_next_to_a_multiple),
        cmocka_unit_test(modular_arithmetic_matches),
        cmocka_unit_test(powers_match),
        cmocka_unit_test(comparisons_match),
        cmocka_unit_test(bitwise_operations_match),
        cmocka_unit_test(shifts_match),
        cmocka_unit_test(text_and_bytes_match),
        cmocka_unit_test(parsing_refuses_what_is_not_a_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

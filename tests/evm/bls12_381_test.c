// The precompiles over BLS12-381: the laws of its groups, what they refuse, and KZG proofs.
#include "check.h"
#include "curve_inputs.h"

#define ORDER "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001"
#define ORDER_LESS_ONE "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000000"
#define MODULUS "1a0111ea397fe69a4b1ba7b6434bacd7 64774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab"
#define MINUS_TWO "1a0111ea397fe69a4b1ba7b6434bacd7 64774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaa9"
#define OF_ORDER_THREE "0 0 0 2 " // on the curve, and outside G1

typedef struct Group {
    uint64_t add, msm, map;
} Group;

static const Group G1 = {BLS_G1_ADD, BLS_G1_MSM, BLS_G1_MAP}, G2 = {BLS_G2_ADD, BLS_G2_MSM, BLS_G2_MAP};

static Bytes any_point(Arena *arena, Random *random, Group group) {
    return curve_run(arena, group.map, curve_input(arena, random, group.map));
}

static Bytes term(Arena *arena, Bytes point, const char *scalar) {
    return bytes_join(arena, point, sample_words(arena, scalar));
}

static Bytes times(Arena *arena, Group group, Bytes point, const char *scalar) {
    return curve_run(arena, group.msm, term(arena, point, scalar));
}

static void check_laws(Arena *arena, Random *random, Group group) {
    Bytes p = any_point(arena, random, group), q = any_point(arena, random, group);
    Bytes infinity = {arena_alloc(arena, p.size), p.size};
    assert_false(bytes_equal(p, q));
    assert_true(bytes_equal(curve_run(arena, group.add, bytes_join(arena, p, infinity)), p));
    assert_true(bytes_equal(curve_run(arena, group.add, bytes_join(arena, p, p)), times(arena, group, p, "2")));
    assert_true(bytes_equal(times(arena, group, p, ORDER), infinity));
    Bytes opposites = bytes_join(arena, p, times(arena, group, p, ORDER_LESS_ONE));
    assert_true(bytes_equal(curve_run(arena, group.add, opposites), infinity));
    Bytes apart = bytes_join(arena, times(arena, group, p, ORDER_LESS_ONE), times(arena, group, q, "1234"));
    Bytes together = bytes_join(arena, term(arena, p, ORDER_LESS_ONE), term(arena, q, "1234"));
    assert_true(bytes_equal(curve_run(arena, group.add, apart), curve_run(arena, group.msm, together)));
}

TEST(both_groups_obey_their_laws) {
    Arena arena = {0};
    Random random = random_seeded(1);
    for (int round = 0; round < 20; round++) check_laws(&arena, &random, round % 2 ? G1 : G2);
    arena_free(&arena);
}

TEST(the_pairing_is_bilinear) {
    Arena arena = {0};
    Random random = random_seeded(2);
    Bytes p = any_point(&arena, &random, G1), q = any_point(&arena, &random, G2);
    Bytes first = bytes_join(&arena, times(&arena, G1, p, "3"), times(&arena, G2, q, "5"));
    Bytes minus_p = times(&arena, G1, p, ORDER_LESS_ONE);
    static const char *const FACTORS[] = {"e", "f"};
    for (size_t is_product = 0; is_product < COUNT_OF(FACTORS); is_product++) {
        Bytes second = bytes_join(&arena, minus_p, times(&arena, G2, q, FACTORS[is_product]));
        assert_word_equal(word_at(curve_run(&arena, BLS_PAIRING, bytes_join(&arena, first, second)), 0),
                          word_of(is_product));
    }
    arena_free(&arena);
}

TEST(only_addition_takes_a_point_outside_the_group) {
    expect_answer(BLS_G1_ADD, OF_ORDER_THREE OF_ORDER_THREE, "0 0 " MINUS_TWO);
    expect_answer(BLS_G1_MSM, OF_ORDER_THREE "1", NULL);
    expect_answer(BLS_PAIRING, OF_ORDER_THREE "0 0 0 0 0 0 0 0", NULL);
    expect_answer(BLS_PAIRING, "0 0 0 0 0 0 0 0 0 0 0 0", "1");
}

TEST(bad_encodings_are_refused) {
    expect_answer(BLS_G1_ADD, OF_ORDER_THREE "0 0 0 3", NULL);
    expect_answer(BLS_G1_ADD, OF_ORDER_THREE MODULUS " 0 2", NULL);
    expect_answer(BLS_G1_MAP, MODULUS, NULL);
    expect_answer(BLS_G2_MAP, "0 1 100000000000000000000000000000000 1", NULL);
    Arena arena = {0};
    Random random = random_seeded(3);
    for (uint64_t address = KZG; address <= LAST_BLS; address++) {
        Bytes input = curve_input(&arena, &random, address);
        assert_string_not_equal(answer_of(&arena, address, input, FORK_OSAKA), "refused");
        Bytes wrong[] = {{0}, {input.data, input.size - 1}, bytes_join(&arena, input, sample_hex(&arena, "00"))};
        for (size_t i = 0; i < COUNT_OF(wrong); i++)
            assert_string_equal(answer_of(&arena, address, wrong[i], FORK_OSAKA), "refused");
    }
    arena_free(&arena);
}

TEST(many_terms_get_a_discount) {
    static const uint64_t CASES[][3] = {
        {BLS_G1_MSM, 160, 12000}, {BLS_G1_MSM, 320, 22776}, {BLS_G1_MSM, 32000, 1245600},
        {BLS_G2_MSM, 287, 0},     {BLS_G2_MSM, 864, 62302}, {BLS_PAIRING, 768, 102900},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_int_equal(price_of(CASES[i][0], (Bytes){NULL, CASES[i][1]}, FORK_OSAKA), CASES[i][2]);
}

TEST(only_a_true_claim_is_accepted) {
    Arena arena = {0};
    Word seven = word_of(7), past = word_add(seven, sample_number("0x" ORDER));
    Bytes claim = curve_claim(&arena, seven, seven);
    assert_true(bytes_equal(curve_run(&arena, KZG, claim), sample_words(&arena, "1000 " ORDER)));
    assert_string_equal(answer_of(&arena, KZG, curve_claim(&arena, past, seven), FORK_OSAKA), "refused");
    assert_string_equal(answer_of(&arena, KZG, curve_claim(&arena, seven, past), FORK_OSAKA), "refused");
    for (size_t i = 0; i < claim.size; i++) {
        uint8_t *changed = arena_copy(&arena, claim.data, claim.size);
        changed[i] ^= 1;
        assert_string_equal(answer_of(&arena, KZG, (Bytes){changed, claim.size}, FORK_OSAKA), "refused");
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_groups_obey_their_laws),
        cmocka_unit_test(the_pairing_is_bilinear),
        cmocka_unit_test(only_addition_takes_a_point_outside_the_group),
        cmocka_unit_test(bad_encodings_are_refused),
        cmocka_unit_test(many_terms_get_a_discount),
        cmocka_unit_test(only_a_true_claim_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

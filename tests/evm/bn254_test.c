// The points here were computed from EIP-197's generators with the textbook's affine formulas.
#include "check.h"
#include "precompile_calls.h"

#define PRIME "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47 "
#define PRIME_PLUS_1 "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd48 "
#define ORDER "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001"
#define ORDER_PLUS_2 "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000003"

#define P "1 2 "
#define MINUS_P "1 30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd45 "
#define P_TIMES_2                                                      \
    "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd3 " \
    "15ed738c0e0a7c92e7845f96b2ae9c0a68a6a449e3538fc7ff3ebf7a5a18a2c4 "
#define P_TIMES_3                                                      \
    "769bf9ac56bea3ff40232bcb1b6bd159315d84715b8e679f2d355961915abf0 " \
    "2ab799bee0489429554fdb7c8d086475319e63b40b9c5b57cdf1ff3dd9fe2261 "
#define P_TIMES_WORD_MAX                                                \
    "2f588cffe99db877a4434b598ab28f81e0522910ea52b45f0adaa772b2d5d352 " \
    "12f42fa8fd34fb1b33d8c6a718b6590198389b26fc9d8808d971f8b009777a97 "

#define Q                                                               \
    "198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2 " \
    "1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed " \
    "90689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b "  \
    "12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa "
#define Q_TIMES_1234567                                                 \
    "10645339fdc868892703e87b0d0f0e2549271dead58a1c099a213ead44ecce14 " \
    "25e244a7842cccff3f3e0cf4d9b40f567d59c54a7c2ac0d2c972ac796cb266bb " \
    "18bb5d0306352b454b520ed5b976035e9c46f57469dae5eda8f393bc1d0592db " \
    "c0e942eecbe66e7b52227407a82894a0c0c23a98a3723aef2e26e4713e32d19 "

// On the twist, outside G2.
#define STRAY                                                              \
    "0 1 d1271953ed9ea0836846e70a1934187998c7f790cb4d7511b7f8da82de048a4 " \
    "2869111d5381f072f8e2728fdb825a51aadd70e52c9830e9ab4b871c0531f1bb "
#define OF_ORDER_10069                                                  \
    "f0a87c117963381ad55ab9b17e3c4f9533ef81d16b752be905d1a444b982519 "  \
    "25d0b2ba5c369c1dbbfed41ccb191fe4df508cf88faf370494b4867a332815ec " \
    "1961c59a0d89a4d27fe2b87137614a142c3ad7ada8b3fb5580462e2a5a99847 "  \
    "2e4585f85183195d71c90a2d1d38655cb0ff30b352fdf58d6a36d8fbb3ee84a1 "
#define Q_PLUS_THAT                                                     \
    "17e5d224c5f68f03c1abb67d16cf2f541bdd0284a402129e25b7ce3ff6e27ea8 " \
    "17250faaafeabc320ff7c8486d0a26ea8c347d73d71970c622b92fcaef09d849 " \
    "93c8f136f4e51bb42f2c64351517fbae12b146ceccd83763a1329870e0c0c81 "  \
    "11c6123f1007dc08117d7a8b6874ce3b558a701ace0fd89006f071d46b5a1cc8 "

TEST(addition_follows_the_group_law) {
    expect_answer(BN254_ADD, P P, P_TIMES_2);
    expect_answer(BN254_ADD, P P_TIMES_2 "ff", P_TIMES_3);
    expect_answer(BN254_ADD, P_TIMES_3 MINUS_P, P_TIMES_2);
    expect_answer(BN254_ADD, P MINUS_P, "0 0");
    expect_answer(BN254_ADD, "0 0 " P, P);
    expect_answer(BN254_ADD, P, P);
    expect_answer(BN254_ADD, "", "0 0");
}

TEST(multiplication_takes_any_scalar) {
    expect_answer(BN254_MUL, P, "0 0");
    expect_answer(BN254_MUL, P "1", P);
    expect_answer(BN254_MUL, P "3", P_TIMES_3);
    expect_answer(BN254_MUL, P ORDER, "0 0");
    expect_answer(BN254_MUL, P ORDER_PLUS_2, P_TIMES_2);
    expect_answer(BN254_MUL, P "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff", P_TIMES_WORD_MAX);
    expect_answer(BN254_MUL, "0 0 5", "0 0");
}

TEST(points_off_the_curve_or_out_of_range_are_refused) {
    expect_answer(BN254_ADD, "1 3 " P, NULL);
    expect_answer(BN254_ADD, P "0 1", NULL);
    expect_answer(BN254_ADD, P PRIME_PLUS_1 "2", NULL);
    expect_answer(BN254_MUL, "1 3 0", NULL);
    expect_answer(BN254_MUL, "0 " PRIME "1", NULL);
    expect_answer(BN254_PAIRING, "1 3 " Q, NULL);
    expect_answer(BN254_PAIRING, "1 3 0 0 0 0", NULL);
    expect_answer(BN254_PAIRING, P "0 1 0 2", NULL);
    expect_answer(BN254_PAIRING, P "0 0 0 " PRIME, NULL);
    expect_answer(BN254_PAIRING, P Q "0", NULL);
}

TEST(points_outside_the_subgroup_are_refused) {
    expect_answer(BN254_PAIRING, P STRAY, NULL);
    expect_answer(BN254_PAIRING, P OF_ORDER_10069, NULL);
    expect_answer(BN254_PAIRING, P Q P Q_PLUS_THAT, NULL);
    expect_answer(BN254_PAIRING, "0 0 " STRAY, NULL);
}

TEST(only_infinity_pairs_to_one) {
    expect_answer(BN254_PAIRING, "", "1");
    expect_answer(BN254_PAIRING, "0 0 " Q, "1");
    expect_answer(BN254_PAIRING, P "0 0 0 0", "1");
    expect_answer(BN254_PAIRING, P Q, "0");
    expect_answer(BN254_PAIRING, P "0 0 0 0 " P Q "0 0 " Q, "0");
}

static const char *multiple(Arena *arena, const char *point, Word scalar) {
    const char *input = arena_printf(arena, "%s%s", point, word_hex(scalar, 1).text + 2);
    const char *hex = answer_of(arena, BN254_MUL, sample_words(arena, input), FORK_OSAKA) + 2;
    return arena_printf(arena, "%.64s %s ", hex, hex + 64);
}

TEST(the_pairing_is_bilinear) {
    expect_answer(BN254_PAIRING, P Q MINUS_P Q, "1");
    expect_answer(BN254_PAIRING, P_TIMES_2 Q MINUS_P Q MINUS_P Q, "1");
    expect_answer(BN254_PAIRING, P_TIMES_3 Q MINUS_P Q MINUS_P Q, "0");
    Arena arena = {0};
    Random random = random_seeded(1);
    for (uint64_t round = 0; round < 20; round++) {
        Word a = sample_random_word(&random);
        Word b = word_add(word_mulmod(a, word_of(1234567), sample_number("0x" ORDER)), word_of(round % 2));
        const char *left = multiple(&arena, P, a), *right = multiple(&arena, MINUS_P, b);
        expect_answer(BN254_PAIRING, arena_printf(&arena, "%s%s%s%s", left, Q_TIMES_1234567, right, Q),
                      round % 2 ? "0" : "1");
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addition_follows_the_group_law),
        cmocka_unit_test(multiplication_takes_any_scalar),
        cmocka_unit_test(points_off_the_curve_or_out_of_range_are_refused),
        cmocka_unit_test(points_outside_the_subgroup_are_refused),
        cmocka_unit_test(only_infinity_pairs_to_one),
        cmocka_unit_test(the_pairing_is_bilinear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The table, the digests and the signature checks. Modexp and the two pairing curves have files of their own.
#include "check.h"
#include "precompile_calls.h"

TEST(each_fork_has_its_addresses) {
    for (Fork fork = FORK_CANCUN; fork <= FORK_OSAKA; fork++) {
        for (uint64_t address = 0; address < 0x300; address++) {
            uint64_t last = fork == FORK_CANCUN ? KZG : LAST_BLS;
            bool is_present = (address >= 1 && address <= last) || (address == P256_VERIFY && fork == FORK_OSAKA);
            const Precompile *precompile = precompile_at(word_of(address), fork);
            assert_int_equal(precompile != NULL, is_present);
            assert_null(precompile_at((Address){{address, 1, 0, 0}}, fork));
            assert_null(precompile_at((Address){{address, 0, 1, 0}}, fork));
        }
    }
}

TEST(prices_follow_the_input_size) {
    static const uint8_t ZEROS[384];
    static const uint64_t CASES[][3] = {
        {ECRECOVER, 0, 3000},   {ECRECOVER, 200, 3000},   {SHA_256, 0, 60},
        {SHA_256, 32, 72},      {SHA_256, 33, 84},        {RIPEMD_160, 0, 600},
        {RIPEMD_160, 33, 840},  {IDENTITY, 0, 15},        {IDENTITY, 65, 24},
        {BN254_ADD, 128, 150},  {BN254_MUL, 96, 6000},    {BN254_PAIRING, 0, 45000},
        {P256_VERIFY, 0, 6900}, {P256_VERIFY, 160, 6900}, {BN254_PAIRING, 384, 113000},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_int_equal(price_of(CASES[i][0], (Bytes){ZEROS, CASES[i][1]}, FORK_OSAKA), CASES[i][2]);
}

TEST(digests_match_their_standards) {
    expect_answer(SHA_256, "", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    expect_answer(RIPEMD_160, "", "9c1185a5c5e9fc54612808977ee8f548b2258d31");
    Arena arena = {0};
    assert_string_equal(answer_of(&arena, SHA_256, bytes_of_string("abc"), FORK_OSAKA),
                        "0xba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_string_equal(answer_of(&arena, RIPEMD_160, bytes_of_string("abc"), FORK_OSAKA),
                        "0x0000000000000000000000008eb208f7e05d987a9b044a8e98c6b087f15a0bfc");
    arena_free(&arena);
}

TEST(identity_answers_with_a_copy) {
    expect_answer(IDENTITY, "", "");
    Arena arena = {0};
    Bytes input = bytes_of_string("abc"), output;
    assert_true(precompile_at(word_of(IDENTITY), FORK_OSAKA)->run(&arena, &output, input, FORK_OSAKA));
    assert_true(bytes_equal(output, input));
    assert_ptr_not_equal(output.data, input.data);
    arena_free(&arena);
}

// Signed with the private key 1 and the nonce 1, so that r is the generator's x and s is the hash plus r.
#define SIGNATURE_R "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798 "
#define SIGNATURE_S "28ea4260a4782a6e384e446c637b2acf62703cf6e76f11b2fc316058a96fa816 "
#define MINUS_S "d715bd9f5b87d591c7b1bb939c84d52f583e9fefc7d98e88c3a0fe3426c6992b "
#define SECP256K1_ORDER "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141 "
#define SIGNER "7e5f4552091a69125d5dfcb7b8c2659029395bdf"

TEST(ecrecover_finds_the_signer) {
    expect_answer(ECRECOVER, SAMPLE_HASH "1b " SIGNATURE_R SIGNATURE_S, SIGNER);
    expect_answer(ECRECOVER, SAMPLE_HASH "1b " SIGNATURE_R SIGNATURE_S "ff", SIGNER);
    expect_answer(ECRECOVER, SAMPLE_HASH "1c " SIGNATURE_R MINUS_S, SIGNER);
}

TEST(ecrecover_answers_nothing_to_a_bad_signature) {
    expect_answer(ECRECOVER, "", "");
    expect_answer(ECRECOVER, SAMPLE_HASH "1b " SIGNATURE_R, "");
    expect_answer(ECRECOVER, SAMPLE_HASH "0 " SIGNATURE_R SIGNATURE_S, "");
    expect_answer(ECRECOVER, SAMPLE_HASH "1d " SIGNATURE_R SIGNATURE_S, "");
    expect_answer(ECRECOVER, SAMPLE_HASH "1000000000000001b " SIGNATURE_R SIGNATURE_S, "");
    expect_answer(ECRECOVER, SAMPLE_HASH "1b 0 " SIGNATURE_S, "");
    expect_answer(ECRECOVER, SAMPLE_HASH "1b " SECP256K1_ORDER SIGNATURE_S, "");
    expect_answer(ECRECOVER, SAMPLE_HASH "1b " SIGNATURE_R SECP256K1_ORDER, "");
    expect_answer(ECRECOVER, SAMPLE_HASH "1b 5 " SIGNATURE_S, ""); // no point has this x
    expect_answer(ECRECOVER, "1 1b " SIGNATURE_R "1", "");         // the key would be the point at infinity
}

#define P256_ORDER "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551 "
#define P256_MINUS_S "834e36ad29a83bf2bc9385e491d6099c8fdf9d1ed67aa7ea5f51f93782857a9 "
#define HASH_THAT_LEADS_TO_INFINITY "8ee301548cd9aa52ec3f69fd87f9c57bdf20e9f20419649d0e1b6c700f22e78 "

// With a zero hash and s equal to r, the point that is compared with r is the key itself.
#define X_ABOVE_THE_ORDER                                                     \
    "0 3 3 ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632554 " \
    "484f0c0fda434ef0a808458914f328715d7a545e198ac7eee31dffe861b5d23f "
#define SMALL_X "0 5 5 5 459243b9aa581806fe913bce99817ade11ca503c64d9a3c533415c083248fbcc "
#define SMALL_X_PLUS_THE_PRIME                                                \
    "0 5 5 ffffffff00000001000000000000000000000001000000000000000000000004 " \
    "459243b9aa581806fe913bce99817ade11ca503c64d9a3c533415c083248fbcc "

TEST(p256_accepts_valid_signatures) {
    expect_answer(P256_VERIFY, SAMPLE_HASH P256_R P256_S P256_KEY, "1");
    expect_answer(P256_VERIFY, SAMPLE_HASH P256_R P256_MINUS_S P256_KEY, "1");
    expect_answer(P256_VERIFY, X_ABOVE_THE_ORDER, "1");
    expect_answer(P256_VERIFY, SMALL_X, "1");
}

TEST(p256_answers_nothing_to_anything_else) {
    expect_answer(P256_VERIFY, "", "");
    expect_answer(P256_VERIFY, SAMPLE_HASH P256_R P256_S P256_KEY "0", "");
    expect_answer(P256_VERIFY, "1 " P256_R P256_S P256_KEY, "");
    expect_answer(P256_VERIFY, SAMPLE_HASH "0 " P256_S P256_KEY, "");
    expect_answer(P256_VERIFY, SAMPLE_HASH P256_R "0 " P256_KEY, "");
    expect_answer(P256_VERIFY, SAMPLE_HASH P256_ORDER P256_S P256_KEY, "");
    expect_answer(P256_VERIFY, SAMPLE_HASH P256_R P256_ORDER P256_KEY, "");
    expect_answer(P256_VERIFY, SAMPLE_HASH P256_R P256_S "0 0", "");
    expect_answer(P256_VERIFY, "0 5 5 5 1", ""); // SMALL_X, off the curve
    expect_answer(P256_VERIFY, SMALL_X_PLUS_THE_PRIME, "");
    expect_answer(P256_VERIFY, HASH_THAT_LEADS_TO_INFINITY P256_R P256_S P256_KEY, "");
}

// The input of EIP-152's test vectors, which hash "abc".
static Bytes blake2f_input(Arena *arena, uint32_t rounds, int is_final) {
    const char *initial = "48c9bdf267e6096a3ba7ca8485ae67bb2bf894fe72f36e3cf1361d5f3af54fa5"
                          "d182e6ad7f520e511f6c3e2b8c68059b6bbd41fbabd9831f79217e1319cde05b";
    return sample_hex(arena, arena_printf(arena, "%08x%s616263%0250d03%030d%02x", rounds, initial, 0, 0, is_final));
}

TEST(blake2f_matches_its_vectors) {
    static const struct {
        uint32_t rounds;
        int is_final;
        const char *answer;
    } CASES[] = {
        {12, 2, "refused"},
        {0, 1,
         "0x08c9bcf367e6096a3ba7ca8485ae67bb2bf894fe72f36e3cf1361d5f3af54fa5"
         "d282e6ad7f520e511f6c3e2b8c68059b9442be0454267ce079217e1319cde05b"},
        {12, 1,
         "0xba80a53f981c4d0d6a2797b69f12f6e94c212f14685ac4b74b12bb6fdbffa2d1"
         "7d87c5392aab792dc252d5de4533cc9518d38aa8dbf1925ab92386edd4009923"},
        {12, 0,
         "0x75ab69d3190a562c51aef8d88f1c2775876944407270c42c9844252c26d28752"
         "98743e7f6d5ea2f2d3e8d226039cd31b4e426ac4f2d3d666a610c2116fde4735"},
        {1, 1,
         "0xb63a380cb2897d521994a85234ee2c181b5f844d2c624c002677e9703449d2fb"
         "a551b3a8333bcdf5f2f7e08993d53923de3d64fcc68c034e717b9293fed7a421"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Bytes input = blake2f_input(&arena, CASES[i].rounds, CASES[i].is_final);
        assert_int_equal(price_of(BLAKE2F, input, FORK_OSAKA), CASES[i].rounds);
        assert_string_equal(answer_of(&arena, BLAKE2F, input, FORK_OSAKA), CASES[i].answer);
        assert_string_equal(answer_of(&arena, BLAKE2F, bytes_after(input, 1), FORK_OSAKA), "refused");
        assert_string_equal(answer_of(&arena, BLAKE2F, bytes_join(&arena, input, input), FORK_OSAKA), "refused");
    }
    assert_int_equal(price_of(BLAKE2F, blake2f_input(&arena, UINT32_MAX, 1), FORK_OSAKA), UINT32_MAX);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fork_has_its_addresses),   cmocka_unit_test(prices_follow_the_input_size),
        cmocka_unit_test(digests_match_their_standards), cmocka_unit_test(identity_answers_with_a_copy),
        cmocka_unit_test(ecrecover_finds_the_signer),    cmocka_unit_test(ecrecover_answers_nothing_to_a_bad_signature),
        cmocka_unit_test(p256_accepts_valid_signatures), cmocka_unit_test(p256_answers_nothing_to_anything_else),
        cmocka_unit_test(blake2f_matches_its_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

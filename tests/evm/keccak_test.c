#include "evm/keccak.h"

#include "base/memory.h"
#include "check.h"
#include "samples.h"

TEST(known_texts_have_their_known_hashes) {
    assert_word_equal(keccak((Bytes){0}),
                      sample_number("0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470"));
    assert_word_equal(keccak(bytes_of_string("abc")),
                      sample_number("0x4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58fa12d6c45"));
    assert_word_equal(keccak(bytes_of_string("Transfer(address,address,uint256)")),
                      sample_number("0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"));
}

// The input is the bytes 0, 1, 2 and so on, modulo 256. The hashes are PyCryptodome's.
TEST(padding_is_right_around_each_block_boundary) {
    static const struct {
        size_t size;
        const char *hash;
    } CASES[] = {
        {1, "0xbc36789e7a1e281436464229828f817d6612f7b477d66591ff96a9e064bcc98a"},
        {32, "0x8ae1aa597fa146ebd3aa2ceddf360668dea5e526567e92b0321816a4e895bd2d"},
        {64, "0x002030bde3d4cf89919649775cd71875c4d0ab1708a380e03fefc3a28aa24831"},
        {134, "0x861e165162f806cd361c4421a48f205820ddf4deb02db9f041f48e179ddada97"},
        {135, "0xcbdfd9dee5faad3818d6b06f95a219fd290b0e1706f6a82e5a595b9ce9faca62"},
        {136, "0x7ce759f1ab7f9ce437719970c26b0a66ff11fe3e38e17df89cf5d29c7d7f807e"},
        {137, "0xac73d4fae68b8453f764007c1a20ce95994187861f0c3227a3a8e99a73a3b1db"},
        {271, "0x7c974895b2a88303ff2dc6b58f438ceb0b298cac91099ac0539cc0f477506191"},
        {272, "0xfdf2ec49e749960d3c8521a0219af8d03e30e2b3bf19bd16150ee0eaf133d66e"},
        {273, "0x4f707289a9c3ccd0c4a51f2f17339f5dd171d371c04ff7783b735b5b22682eaf"},
        {1000, "0xaca79e4146e30eb1c733f6d6060d72471c36ea4e01ebf45d7f4916249c2bbd82"},
    };
    uint8_t input[1000];
    for (size_t i = 0; i < sizeof input; i++) input[i] = (uint8_t)i;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_word_equal(keccak((Bytes){input, CASES[i].size}), sample_number(CASES[i].hash));
}

// Inputs of few distinct bytes repeat, share entries, and differ in places that the memo's index ignores.
TEST(the_memo_answers_as_plain_hashing_does) {
    static const size_t SIZES[] = {
        0, 31, 32, 32, 32, 33, 63, 64, 64, 64, 65, 160, KECCAK_TEXT_LIMIT, KECCAK_TEXT_LIMIT + 1};
    KeccakMemo *memo = NEW(KeccakMemo);
    keccak_memo_init(memo);
    Random random = random_seeded(1);
    for (int round = 0; round < 50000; round++) {
        uint8_t data[KECCAK_TEXT_LIMIT + 1] = {0};
        for (uint64_t changes = random_below(&random, 3); changes--;) {
            size_t place = random_below(&random, random_one_in(&random, 8) ? sizeof data : 160);
            data[place] = (uint8_t)random_below(&random, 4);
        }
        Bytes input = {data, SIZES[random_below(&random, COUNT_OF(SIZES))]};
        assert_true(word_equal(keccak_memoised(memo, input), keccak(input)));
    }
    keccak_memo_free(memo);
    free(memo);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_texts_have_their_known_hashes),
        cmocka_unit_test(padding_is_right_around_each_block_boundary),
        cmocka_unit_test(the_memo_answers_as_plain_hashing_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

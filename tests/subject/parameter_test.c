#include "subject/parameter.h"

#include "check.h"

#define CALLED(text) (&(AbiType){.name = (text)})

TEST(a_word_is_matched_whole) {
    assert_true(PARAMETER_NAMED(CALLED("amountOutMin"), "min") && PARAMETER_NAMED(CALLED("_min_dy"), "max", "min"));
    assert_false(PARAMETER_NAMED(CALLED("mintAmount"), "min") || PARAMETER_NAMED(CALLED(""), "min"));
    const char *ids[] = {"id", "tokenId", "tokenID", "tokenIDs", "_ids", "NFTId", "POOL_ID", "id0"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) assert_true(parameter_is_id(CALLED(ids[i])));
    const char *amounts[] = {"bid", "paid", "liquidity", "idle", "BID"};
    for (size_t i = 0; i < COUNT_OF(amounts); i++) assert_false(parameter_is_id(CALLED(amounts[i])));
}

TEST(a_tokens_owner_is_no_token) {
    assert_true(parameter_is_token(CALLED("token0")) && parameter_is_token(CALLED("toToken")));
    assert_false(parameter_is_token(CALLED("tokenOwner")) || parameter_is_token(CALLED("assetReceiver")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_word_is_matched_whole),
        cmocka_unit_test(a_tokens_owner_is_no_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

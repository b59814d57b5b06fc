#include "store/abbreviation.h"

#include "check.h"

#define ZEROS "00000000000000000000000000000000000000000000000000000000000000"

static json_t *parse(const char *text) {
    json_t *calls = json_loads(text, 0, NULL);
    assert_non_null(calls);
    return calls;
}

TEST(calls_come_back_as_they_were) {
    json_t *calls =
        parse("[{\"contract\": \"A\", \"target\": \"0x1\", \"sender\": \"0x2\","
              "  \"data\": \"0x00000001" ZEROS "00" ZEROS "a0\"},"
              " {\"contract\": \"A\", \"target\": \"0x1\", \"sender\": \"0x3\", \"data\": \"0x0000000100\"},"
              " {\"contract\": \"A\", \"target\": \"0x4\", \"sender\": \"0x3\", \"data\": [\"0x01\"]}]");
    json_t *expected =
        parse("[{\"contract\": \"A\", \"target\": \"0x1\", \"sender\": \"0x2\", \"words\": \"0x00000001 0 a0\"},"
              " {\"sender\": \"0x3\", \"data\": \"0x0000000100\"},"
              " {\"target\": \"0x4\", \"data\": [\"0x01\"]}]");
    json_t *copy = json_deep_copy(calls);
    calls_abbreviate(copy);
    assert_true(json_equal(copy, expected));
    assert_true(calls_expand(copy));
    assert_true(json_equal(copy, calls));
    json_decref(calls);
    json_decref(expected);
    json_decref(copy);
}

TEST(damaged_words_are_refused) {
    const char *const damaged[] = {"", "0x0001 1", "0x00000001  1", "0x00000001 1 ", ("0x00000001 111" ZEROS)};
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        json_t *calls = json_pack("[{ss}]", "words", damaged[i]);
        assert_false(calls_expand(calls));
        json_decref(calls);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_come_back_as_they_were),
        cmocka_unit_test(damaged_words_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

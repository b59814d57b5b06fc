#include "check.h"
#include "project/solidity/version.h"

TEST(ranges_have_the_compilers_meaning) {
    static const struct {
        const char *range, *inside, *outside;
    } cases[] = {
        {"^0.4.11", "0.4.26", "0.5.0"},      {"^0.4.11", "0.4.11", "0.4.10"},
        {"~0.8.1", "0.8.30", "0.9.0"},       {"0.8.28", "0.8.28", "0.8.29"},
        {"=0.7.6", "0.7.6", "0.7.5"},        {">=0.6.2 <0.8.0", "0.7.6", "0.8.0"},
        {">=0.6.2<0.8.0", "0.6.2", "0.6.1"}, {"> 0.4", "0.5.0", "0.4.26"},
        {"<=0.6", "0.6.12", "0.7.0"},        {"0.8.x", "0.8.3", "0.7.6"},
        {"0.5.0 - 0.6.3", "0.6.3", "0.6.4"}, {"^0.5.0 || ^0.7.0", "0.7.1", "0.6.0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Strings range = {&cases[i].range, 1};
        assert_true(version_satisfies(version_find(cases[i].inside), range));
        assert_false(version_satisfies(version_find(cases[i].outside), range));
    }
}

TEST(other_text_is_no_range) {
    static const char *const texts[] = {"", "latest", "^", "0.8.", "0.8.0 ||", "./solc", "0.8.99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_false(version_range_is_valid(texts[i]));
}

TEST(a_version_is_found_in_text) {
    assert_int_equal(version_find("solc, the compiler\nVersion: 0.8.28+commit.7893614a"), VERSION(0, 8, 28));
    assert_int_equal(version_find("1.2"), 0);
    assert_string_equal(version_text(VERSION(0, 4, 25)).text, "0.4.25");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_have_the_compilers_meaning),
        cmocka_unit_test(other_text_is_no_range),
        cmocka_unit_test(a_version_is_found_in_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

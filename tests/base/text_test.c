// Text, bytes and errors.
#include "base/error.h"
#include "check.h"

TEST(text_grows_and_stays_terminated) {
    Arena arena = {0};
    Text text = {0};
    assert_string_equal(text_string(&text), "");
    assert_string_equal(text_finish(&text, &arena), "");
    for (int i = 0; i < 1000; i++) text_printf(&text, "%03d", i);
    assert_int_equal(strlen(text_string(&text)), 3000);
    assert_true(string_ends_with(text_string(&text), "998999"));
    text_clear(&text);
    assert_string_equal(text_string(&text), "");
    text_append(&text, NULL, 0);
    text_append(&text, "abc", 2);
    text_add(&text, "d");
    assert_string_equal(text_finish(&text, &arena), "abd");
    assert_null(text.data);
    arena_free(&arena);
}

static void assert_escaped(Bytes bytes, const char *quoted, const char *expected) {
    Text text = {0};
    text_add_escaped(&text, bytes, quoted);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

TEST(escaping_keeps_ordinary_text_and_quotes_what_is_asked) {
    assert_escaped(bytes_of_string("é 日本語 🙂 \"a\\"), "", "é 日本語 🙂 \"a\\");
    assert_escaped(bytes_of_string("\"a\\"), "\"\\", "\\\"a\\\\");
    assert_escaped((Bytes){0}, "", "");
}

TEST(escaping_disarms_control_characters_and_invalid_utf8) {
    static const char *const cases[] = {
        "00",     "0a",     "0d",       "1b",   "7f", // controls
        "c29b",                                       // the one-character form of ESC [
        "e280ae", "e281a6", "e280a8",                 // direction overrides, line separator
        "80",     "ff",     "c3",       "e697",       // stray or cut short
        "c0af",   "e080af", "f08080af",               // overlong
        "eda080", "efbfbf", "f4908080",               // surrogate, non-character, past Unicode
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text expected = {0};
        Bytes bytes;
        assert_true(bytes_from_hex(&arena, &bytes, cases[i]));
        for (const char *digits = cases[i]; *digits; digits += 2) text_printf(&expected, "\\x%.2s", digits);
        assert_escaped(bytes, "\"", text_finish(&expected, &arena));
    }
    assert_escaped(bytes_of_string("\xe6z\xc3\xa9"), "", "\\xe6zé");
    arena_free(&arena);
}

TEST(strings_are_tested_at_both_ends) {
    assert_true(string_starts_with("abc", "ab") && string_starts_with("abc", ""));
    assert_true(string_ends_with("abc", "bc") && string_ends_with("", ""));
    assert_false(string_starts_with("ab", "abc") || string_ends_with("bc", "abc") || string_ends_with("abc", "b"));
    Strings strings = {(const char *[]){"one", "two"}, 2};
    assert_true(strings_contain(strings, "two"));
    assert_false(strings_contain(strings, "tw") || strings_contain((Strings){0}, ""));
}

TEST(hexadecimal_is_read_with_or_without_its_prefix) {
    static const char *const valid[][2] = {{"", "0x"}, {"0x", "0x"}, {"00fF", "0x00ff"}, {"0XAb09", "0xab09"}};
    static const char *const invalid[] = {"0", "0x123", "0g", "0x0x", "00 ", " 00 ", "é"};
    Arena arena = {0};
    Bytes bytes;
    for (size_t i = 0; i < COUNT_OF(valid); i++) {
        assert_true(bytes_from_hex(&arena, &bytes, valid[i][0]));
        assert_string_equal(bytes_to_hex(&arena, bytes), valid[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(invalid); i++) assert_false(bytes_from_hex(&arena, &bytes, invalid[i]));
    arena_free(&arena);
}

TEST(bytes_are_joined_and_cut_even_when_empty) {
    Arena arena = {0};
    Bytes none = {0}, abc = bytes_of_string("abc");
    assert_true(bytes_equal(bytes_join(&arena, abc, bytes_after(abc, 2)), bytes_of_string("abcc")));
    assert_true(bytes_equal(bytes_join(&arena, none, none), none));
    assert_true(bytes_equal(bytes_after(abc, 4), bytes_copy(&arena, none)));
    assert_false(bytes_equal(abc, bytes_of_string("abd")) || bytes_equal(abc, none));
    arena_free(&arena);
}

TEST(an_error_is_replaced_or_given_context) {
    Error error = {0};
    assert_string_equal(error_message(&error), "");
    assert_false(FAIL(&error, "%d%% done", 5));
    assert_false(FAIL_WITHIN(&error, "in %s", "%s.sol"));
    assert_string_equal(error_message(&error), "in %s.sol: 5% done");
    error_format(&error, "(%s)", error_message(&error));
    assert_string_equal(error_message(&error), "(in %s.sol: 5% done)");
    error_free(&error);
}

TEST(a_character_is_sought_from_either_end) {
    const char *path = "a/b/c";
    assert_ptr_equal(string_seek(path, '/'), path + 1);
    assert_ptr_equal(string_seek(path, '.'), path + 5);
    assert_ptr_equal(string_last_within(path, '/', 4), path + 3);
    assert_ptr_equal(string_last_within(path, '/', 3), path + 1);
    assert_null(string_last_within(path, '/', 1));
}

TEST(digits_are_compared_as_numbers) {
    static const char *const names[] = {"",       "0.4.26", "0.8",     "0.8.9",   "0.8.10",   "0.10.0", "slot",
                                        "slot 1", "slot 9", "slot 10", "slot 19", "slot 100", "slot a", "slots"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            int order = string_compare_naturally(names[i], names[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_grows_and_stays_terminated),
        cmocka_unit_test(escaping_keeps_ordinary_text_and_quotes_what_is_asked),
        cmocka_unit_test(escaping_disarms_control_characters_and_invalid_utf8),
        cmocka_unit_test(strings_are_tested_at_both_ends),
        cmocka_unit_test(a_character_is_sought_from_either_end),
        cmocka_unit_test(digits_are_compared_as_numbers),
        cmocka_unit_test(hexadecimal_is_read_with_or_without_its_prefix),
        cmocka_unit_test(bytes_are_joined_and_cut_even_when_empty),
        cmocka_unit_test(an_error_is_replaced_or_given_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

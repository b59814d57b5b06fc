#include "abi/scan.h"

#include "support.h"

static bool find_alice(const void *context UNUSED, const char *name, Address *address) {
    *address = word_of(0xa11ce);
    return string_equal(name, "alice");
}

static const char *name_alice(const void *context UNUSED, Address address) {
    return word_equal(address, word_of(0xa11ce)) ? "alice" : NULL;
}

// As it is printed again; null if it is refused.
static const char *reprinted(Arena *arena, const char *type, const char *given) {
    AbiValue value;
    Error error = {0};
    Text text = {0};
    bool is_read = abi_scan(arena, &value, type_from(arena, type), given, (AbiDirectory){.find = find_alice}, &error);
    assert_int_equal(is_read, !error.text.length);
    error_free(&error);
    if (!is_read) return NULL;
    abi_print_value(&text, &value, (AbiNames){.name = name_alice});
    return text_finish(&text, arena);
}

TEST(values_are_read_in_each_spelling_and_as_they_are_printed) {
    static const char *const cases[][3] = {
        {"uint256", " 1_000 ", "1000"},
        {"uint256", "0xff", "255"},
        {"uint256", "1.5 ether", "1.5e18"},
        {"uint256", "25e18", "25e18"},
        {"uint256", "5 * 10**18", "5e18"},
        {"uint256", "2 days + 1", "172801"},
        {"uint256", "2**256 - 1", "2**256 - 1"},
        {"uint8", "type(uint8).max", "255"},
        {"int8", "type(int8).min", "-128"},
        {"int256", "1 - 2", "-1"},
        {"int256", "type(int).min + 2**255", "0"},
        {"uint8", "1 - 2 + 3", "2"},
        {"int16", "\"-7\"", "-7"},
        {"bool", "True", "true"},
        {"address", "address(alice)", "alice"},
        {"address", "0xa11ce", "alice"},
        {"bytes2", "0x12", "0x1200"},
        {"bytes2", "1", "0x0001"},
        {"bytes2", "hi", "0x6869"},
        {"bytes", "0x", "0x"},
        {"string", "a, b]", "\"a, b]\""},
        {"string[]", "[\"a, \\\"b\", c]", "[\"a, \\\"b\", \"c\"]"},
        {"uint8[]", "[]", "[]"},
        {"(address,uint8[2])[]", "[[alice, [1, \"2\"]], (address(alice), [3, 4])]",
         "[(alice, [1, 2]), (alice, [3, 4])]"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *printed = reprinted(&arena, cases[i][0], cases[i][1]);
        assert_string_equal(printed ? printed : cases[i][1], cases[i][2]);
        assert_non_null(printed);
        assert_string_equal(reprinted(&arena, cases[i][0], cases[i][2]), cases[i][2]);
    }
    arena_free(&arena);
}

TEST(what_does_not_fit_its_type_is_refused) {
    static const char *const cases[][2] = {
        {"uint8", "256"},
        {"uint256", "-1"},
        {"uint256", "1e78"},
        {"uint256", "0.5"},
        {"uint256", ""},
        {"uint256", "5 cats"},
        {"int8", "128"},
        {"bool", "2"},
        {"address", "mallory"},
        {"address", "2**160"},
        {"bytes1", "0x1234"},
        {"bytes", "0x123"},
        {"uint8[]", "1"},
        {"uint8[]", "[1, 2"},
        {"uint8[2]", "[1]"},
        {"uint8[1]", "[1, 2]"},
        {"uint8[]", "[1] 2"},
        {"uint8[]", "[1)"},
        {"string[]", "[\"a"},
        {"uint256", "1e99999999999"},
        {"uint256", "1 - 2"},
        {"uint256", "2**256"},
        {"uint256", "3**200"},
        {"uint256", "type(uint).max + 1"},
        {"int256", "2**255"},
        {"int256", "-(2**255) - 1"},
        {"uint256", "type(int).min"},
        {"int8", "2**256 - 1"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (reprinted(&arena, cases[i][0], cases[i][1])) fail_msg("%s was taken for a %s", cases[i][1], cases[i][0]);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_in_each_spelling_and_as_they_are_printed),
        cmocka_unit_test(what_does_not_fit_its_type_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

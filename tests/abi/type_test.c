#include "support.h"

TEST(scalars_have_their_kind_width_and_canonical_name) {
    static const struct {
        const char *text, *canonical;
        AbiKind kind;
        unsigned bits;
    } cases[] = {
        {"uint", "uint256", ABI_UINT, 256},
        {"uint8", "uint8", ABI_UINT, 8},
        {"int", "int256", ABI_INT, 256},
        {"int24", "int24", ABI_INT, 24},
        {"address", "address", ABI_ADDRESS, 160},
        {"bool", "bool", ABI_BOOL, 1},
        {"byte", "bytes1", ABI_FIXED_BYTES, 8},
        {"bytes32", "bytes32", ABI_FIXED_BYTES, 256},
        {"function", "function", ABI_FIXED_BYTES, 192},
        {"fixed", "fixed128x18", ABI_INT, 128},
        {"ufixed64x10", "ufixed64x10", ABI_UINT, 64},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const AbiType *type = type_from(&arena, cases[i].text);
        assert_string_equal(type->canonical, cases[i].canonical);
        assert_int_equal(type->kind, cases[i].kind);
        assert_int_equal(type->bits, cases[i].bits);
        assert_true(abi_is_scalar(type) && !type->dynamic && type->head_size == WORD_SIZE);
    }
    arena_free(&arena);
}

TEST(composites_know_their_layout) {
    static const struct {
        const char *text, *canonical;
        bool dynamic;
        size_t head_size, count;
    } cases[] = {
        {"()", "()", false, 0, 0},
        {"string", "string", true, 32, 0},
        {"uint[0]", "uint256[0]", false, 0, 0},
        {"uint8[2][3]", "uint8[2][3]", false, 192, 3},
        {"uint8[2][]", "uint8[2][]", true, 32, 0},
        {"bytes[4]", "bytes[4]", true, 32, 4},
        {"(uint, (bool, int)[2])", "(uint256,(bool,int256)[2])", false, 160, 2},
        {"(uint,(bool,string))", "(uint256,(bool,string))", true, 32, 2},
        {"uint[32768]", "uint256[32768]", false, ABI_SIZE_LIMIT, 32768},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const AbiType *type = type_from(&arena, cases[i].text);
        assert_string_equal(type->canonical, cases[i].canonical);
        assert_int_equal(type->dynamic, cases[i].dynamic);
        assert_int_equal(type->head_size, cases[i].head_size);
        assert_int_equal(type->count, cases[i].count);
    }
    arena_free(&arena);
}

static void assert_refused(const char *text, const char *cause) {
    Arena arena = {0};
    Error error = {0};
    assert_null(abi_type_parse(&arena, text, &error));
    if (!strstr(error_message(&error), cause)) fail_msg("%s: %s", text, error_message(&error));
    error_free(&error);
    arena_free(&arena);
}

TEST(malformed_types_are_refused_with_the_cause) {
    static const char *const unknown[] = {"uint7",     "uint0", "uint264",  "int4294967304", "bytes0",   "bytes33",
                                          "addresses", "tuple", "fixed128", "fixed128x81",   "ubytes32", "u"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) assert_refused(unknown[i], "no such ABI type");
    assert_refused("", "a type is missing");
    assert_refused("(uint,)", "a type is missing");
    assert_refused("(uint", "a \")\" is missing");
    assert_refused("uint[-1]", "a \"]\" is missing");
    assert_refused("uint)", "unexpected text");
    assert_refused("()[]", "cannot be empty");
    assert_refused("uint[0][9]", "cannot be empty");
    assert_refused("\033[2J", "type \"\\x1b[2J\"");
}

TEST(huge_types_are_refused) {
    assert_refused("uint[32769]", "over the limit");
    assert_refused("uint[18446744073709551617]", "over the limit");
    assert_refused("uint[30000][30000][30000][]", "over the limit");
    assert_refused("string[1000][1000]", "over the limit");
    assert_refused("(uint[20000],uint[20000],bytes)", "over the limit");
}

TEST(deep_types_are_refused) {
    Arena arena = {0};
    Text text = {0};
    text_add(&text, "uint");
    for (int i = 0; i < ABI_DEPTH_LIMIT; i++) text_add(&text, "[]");
    assert_non_null(type_from(&arena, text_string(&text)));
    text_add(&text, "[]");
    assert_refused(text_string(&text), "nested deeper");
    text_clear(&text);
    for (int i = 0; i < 1000000; i++) text_add(&text, "(");
    assert_refused(text_string(&text), "nested deeper");
    text_free(&text);
    arena_free(&arena);
}

TEST(normalising_masks_or_extends_the_sign) {
    static const char *const cases[][3] = {
        {"uint8", "0x1ff", "0xff"},
        {"uint256", "-1", "-1"},
        {"int8", "0x80", "-128"},
        {"int8", "0x17f", "127"},
        {"int256", "-5", "-5"},
        {"bool", "3", "1"},
        {"bytes2", "'abcd", "'ab"},
        {"bytes32", "-1", "-1"},
        {"address", "-1", "0xffffffffffffffffffffffffffffffffffffffff"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Word word = abi_normalise(type_from(&arena, cases[i][0]), word_of_bytes(data_from(&arena, cases[i][1])));
        assert_string_equal(word_hex(word, 64).text, bytes_to_hex(&arena, data_from(&arena, cases[i][2])));
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_have_their_kind_width_and_canonical_name),
        cmocka_unit_test(composites_know_their_layout),
        cmocka_unit_test(malformed_types_are_refused_with_the_cause),
        cmocka_unit_test(huge_types_are_refused),
        cmocka_unit_test(deep_types_are_refused),
        cmocka_unit_test(normalising_masks_or_extends_the_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

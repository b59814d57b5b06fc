#include "support.h"

static const char *name_of(const void *context, Address address) {
    return word_equal(address, word_of(1)) ? context : NULL;
}

static const AbiNames names = {.name = name_of, .context = "alice"};

static void assert_each_prints(void (*print)(Text *, Word), const char *const cases[][2], size_t count) {
    Arena arena = {0};
    for (size_t i = 0; i < count; i++) {
        Text text = {0};
        print(&text, word_of_bytes(data_from(&arena, cases[i][0])));
        ASSERT_PRINTED(&text, cases[i][1]);
    }
    arena_free(&arena);
}

TEST(addresses_have_the_checksums_of_eip_55) {
    static const char *const cases[] = {
        "0x52908400098527886E0F7030069857D2E4169EE7", "0xde709f2102306220921060314715629080e2fb77",
        "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359",
        "0xdbF03B407c01E7cD3CBea99509d93f8DDDC8C6FB", "0x000000000000000000000000000000000000dEaD"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Address address;
        assert_true(word_parse(&address, cases[i]));
        assert_string_equal(abi_checksummed(address).text, cases[i]);
    }
}

TEST(numbers_take_their_most_readable_exact_form) {
    static const char *const cases[][2] = {
        {"0", "0"},
        {"65536", "65536"},
        {"1500000", "1500000"},
        {"1700000000", "1700000000"},
        {"0x7fffffff", "2**31 - 1"},
        {"0x100000000", "2**32"},
        {"0x10000000000000005", "2**64 + 5"},
        {"0x10000000000010000", "18446744073709617152"},
        {"500000000000000000", "5e17"},
        {"1500000000000000000", "1.5e18"},
        {"25000000000000000000", "25e18"},
        {"1000000000000000000000", "1000e18"},
        {"1000000000000000001", "1000000000000000001"},
        {"1000000000000000000000000000000", "1e30"},
        {"999999999999999999999999998999999997000000000", "999999999999999999999999998999999997000000000"},
        {"0x8000000000000000000000000000000000000000000000000000000000000000", "2**255"},
        {"-1", "2**256 - 1"},
        {"-1000", "2**256 - 1000"},
    };
    assert_each_prints(abi_print_number, cases, COUNT_OF(cases));
}

TEST(amounts_of_ether_are_exact) {
    static const char *const cases[][2] = {
        {"0", "0 wei"},
        {"7", "7 wei"},
        {"1000000000000", "0.000001 ether"},
        {"100000000000000000", "0.1 ether"},
        {"1500000000000000000", "1.5 ether"},
        {"1000000000000000001", "1.000000000000000001 ether"},
        {"100000000000000000000", "100 ether"},
        {"-1", "2**256 - 1 wei"},
    };
    assert_each_prints(abi_print_ether, cases, COUNT_OF(cases));
}

TEST(values_print_as_solidity_spells_them) {
    static const char *const cases[][3] = {
        {"(int8,int,int)", "-128 5 -0x8000000000000000", "(-128, 5, -(2**63))"},
        {"(bool[2],(uint))", "1 0 7", "([true, false], (7))"},
        {"(address,address)", "1 0xdead", "(alice, 0x000000000000000000000000000000000000dEaD)"},
        {"(bytes2)", "0x00ff000000000000000000000000000000000000000000000000000000000000", "(0x00ff)"},
        {"(bool)", "2", "(0x0000000000000000000000000000000000000000000000000000000000000002)"},
        {"(address)", "0x10000000000000000000000000000000000000001",
         "(0x0000000000000000000000010000000000000000000000000000000000000001)"},
        {"(string)", "0x20 8 #c3a9225c0a1b00ff", "(\"é\\\"\\\\\\x0a\\x1b\\x00\\xff\")"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AbiValue value;
        Text text = {0};
        assert_true(abi_decode(&arena, &value, type_from(&arena, cases[i][0]), data_from(&arena, cases[i][1])));
        abi_print_value(&text, &value, names);
        ASSERT_PRINTED(&text, cases[i][2]);
    }
    arena_free(&arena);
}

TEST(a_name_cannot_steer_the_terminal) {
    Text text = {0};
    abi_print_address(&text, word_of(1), (AbiNames){.name = name_of, .context = "a\033[2J\n"});
    ASSERT_PRINTED(&text, "a\\x1b[2J\\x0a");
}

TEST(calls_print_with_their_arguments) {
    static const char *const cases[][3] = {
        {"transfer(address,uint256)", "#a9059cbb 1 5", "transfer(alice, 5)"},
        {"transfer(address,uint256)", "#a9059cbb01", "transfer(raw 0xa9059cbb01)"},
        {"totalSupply()", "#18160ddd", "totalSupply()"},
        {"totalSupply()", "#1816", "totalSupply(raw 0x1816)"},
        {"fallback", "", "fallback()"},
        {"fallback", "#c0ffee", "fallback(0xc0ffee)"},
        {"receive", "", "receive()"},
    };
    Arena arena = {0};
    Text text = {0};
    Abi abi = abi_from(&arena, "[{'name':'transfer','inputs':[{'type':'address'},{'type':'uint256'}]},"
                               " {'name':'totalSupply'},{'type':'fallback'},{'type':'receive'},"
                               " {'type':'constructor','inputs':[{'type':'uint256'}]}]");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        abi_print_call(&text, abi_find_signature(abi.functions, cases[i][0]), data_from(&arena, cases[i][1]), names);
        ASSERT_PRINTED(&text, cases[i][2]);
    }
    abi_print_call(&text, &abi.constructor, data_from(&arena, "9"), names);
    ASSERT_PRINTED(&text, "constructor(9)");
    arena_free(&arena);
}

TEST(reverts_print_their_reason) {
    static const char *const cases[][2] = {
        {"", "no reason given"},
        {"#08c379a0 0x20 4 'nope", "\"nope\""},
        {"#08c379a0ff", "0x08c379a0ff"},
        {"#4e487b71 1", "Panic(0x01): assertion failed"},
        {"#4e487b71 0x11", "Panic(0x11): arithmetic overflow or underflow"},
        {"#4e487b71 0x10000000000000001", "Panic(0x10000000000000001): unknown code"},
        {"#4e487b71", "0x4e487b71"},
        {"#cf479181 0 100", "InsufficientBalance(0, 100)"},
        {"#cf479181", "0xcf479181"},
        {"#ab", "0xab"},
    };
    Arena arena = {0};
    Text text = {0};
    Abi abi =
        abi_from(&arena, "[{'type':'error','name':'InsufficientBalance','inputs':[{'type':'uint'},{'type':'uint'}]}]");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        abi_print_revert(&text, data_from(&arena, cases[i][0]), &abi, names);
        ASSERT_PRINTED(&text, cases[i][1]);
    }
    abi_print_revert(&text, data_from(&arena, "#cf479181"), NULL, names);
    ASSERT_PRINTED(&text, "0xcf479181");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_have_the_checksums_of_eip_55),
        cmocka_unit_test(numbers_take_their_most_readable_exact_form),
        cmocka_unit_test(amounts_of_ether_are_exact),
        cmocka_unit_test(values_print_as_solidity_spells_them),
        cmocka_unit_test(a_name_cannot_steer_the_terminal),
        cmocka_unit_test(calls_print_with_their_arguments),
        cmocka_unit_test(reverts_print_their_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

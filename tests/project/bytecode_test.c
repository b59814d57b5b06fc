#include "workspace.h"

#define ABI "[{\"type\": \"function\", \"name\": \"f\", \"inputs\": [], \"outputs\": []}]"

WORKSPACE_TEST(code_loads_however_it_is_spelled) {
    static const char *const spellings[] = {"60ab5f", "0x60AB5F\n", "\xef\xbb\xbf 60ab\r\n5f\r\n"};
    put_file("Token.abi", ABI);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        put_file("Token.bin", spellings[i]);
        LOAD(space, "Token.bin");
        const Contract *token = contract_called(space, "Token");
        assert_string_equal(bytes_to_hex(&space->arena, token->creation), "0x60ab5f");
        assert_int_equal(token->kind, CONTRACT_CONCRETE);
        assert_non_null(abi_find_signature(token->abi.functions, "f()"));
    }
}

WORKSPACE_TEST(an_ending_may_be_in_capitals) {
    put_file("Token.BIN", "6000");
    put_file("Token.abi", ABI);
    assert_string_equal(LOAD(space, "Token.BIN")->own.items[0]->name, "Token");
}

WORKSPACE_TEST(an_artifact_may_give_the_abi) {
    put_file("code", "6000");
    put_file("other.json", "{\"abi\": " ABI "}");
    assert_int_equal(LOAD(space, "code", .abi = "other.json")->own.items[0]->abi.functions.count, 1);
}

WORKSPACE_TEST(bad_input_is_named) {
    static const struct {
        const char *code, *abi, *message;
    } cases[] = {
        {"600", ABI, "odd number"},
        {"60zz", ABI, "not hexadecimal at digit 3"},
        {"0x", ABI, "holds no code"},
        {"73__A.sol:Maths___________________________", ABI, "is not linked"},
        {"6000", "[{", "A.abi"},
        {"6000", "{}", "holds no ABI"},
        {"6000", "[{\"type\": \"function\", \"name\": \"f\", \"inputs\": [{\"type\": \"uint7\"}]}]", "uint7"},
    };
    put_file("A.bin", "6000");
    ASSERT_REFUSED(space, "needs its ABI", "A.bin");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_file("A.bin", cases[i].code);
        put_file("A.abi", cases[i].abi);
        ASSERT_REFUSED(space, cases[i].message, "A.bin");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(code_loads_however_it_is_spelled),
        IN_WORKSPACE(an_ending_may_be_in_capitals),
        IN_WORKSPACE(an_artifact_may_give_the_abi),
        IN_WORKSPACE(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support.h"

TEST(a_modern_abi_is_parsed) {
    Arena arena = {0};
    Abi abi = abi_from(
        &arena, "[{'type':'constructor','stateMutability':'payable','inputs':[{'name':'cap','type':'uint256'}]},"
                " {'type':'function','name':'transfer','stateMutability':'nonpayable','outputs':[{'type':'bool'}],"
                "  'inputs':[{'name':'to','type':'address','internalType':'contract IERC20'},{'type':'uint256'}]},"
                " {'type':'error','name':'InsufficientBalance','inputs':[{'type':'uint256'},{'type':'uint256'}]},"
                " {'type':'event','name':'Transfer','anonymous':false,'inputs':[{'type':'address','indexed':true},"
                "  {'type':'address','indexed':true},{'type':'uint256','indexed':false}]},"
                " {'type':'event','name':'Note','anonymous':true,'inputs':[]}]");
    assert_int_equal(abi.constructor.mutability, ABI_PAYABLE);
    assert_string_equal(abi.constructor.inputs->canonical, "(uint256)");
    assert_int_equal(abi.constructor.prefix.size, 0);

    assert_int_equal(abi.functions.count, 1);
    const AbiFunction *transfer = abi.functions.items;
    assert_string_equal(transfer->signature, "transfer(address,uint256)");
    assert_string_equal(bytes_to_hex(&arena, transfer->prefix), "0xa9059cbb");
    assert_ptr_equal(abi_find_selector(abi.functions, 0xa9059cbb), transfer);
    assert_string_equal(transfer->outputs->canonical, "(bool)");
    assert_string_equal(transfer->inputs->items[0].name, "to");
    assert_string_equal(transfer->inputs->items[0].internal_type, "contract IERC20");
    assert_string_equal(transfer->inputs->items[1].name, "");
    assert_ptr_equal(abi_find_selector(abi.errors, 0xcf479181), abi.errors.items);

    Word topic;
    assert_true(word_parse(&topic, "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"));
    assert_int_equal(abi.events.count, 2);
    assert_ptr_equal(abi_find_event(&abi, topic), &abi.events.items[0]);
    assert_true(abi.events.items[0].inputs->items[1].indexed);
    assert_false(abi.events.items[0].inputs->items[2].indexed);
    assert_null(abi_find_event(&abi, abi.events.items[1].topic)); // an anonymous event logs no topic of its own
    arena_free(&arena);
}

TEST(tuples_take_their_components) {
    Arena arena = {0};
    Abi abi = abi_from(
        &arena,
        "[{'type':'function','name':'f','inputs':[{'name':'s','type':'tuple[2][]','components':["
        "  "
        "{'name':'a','type':'uint256'},{'name':'c','type':'tuple[]','components':[{'name':'x','type':'bytes'}]}]}]}]");
    assert_string_equal(abi.functions.items->signature, "f((uint256,(bytes)[])[2][])");
    const AbiType *parameter = abi.functions.items->inputs->items;
    assert_string_equal(parameter->name, "s");
    assert_string_equal(parameter->items->items->items[1].name, "c");
    arena_free(&arena);
}

TEST(old_flags_stand_in_for_mutability) {
    static const AbiMutability expected[] = {ABI_VIEW,       ABI_PAYABLE, ABI_NONPAYABLE, ABI_PAYABLE,
                                             ABI_NONPAYABLE, ABI_PURE,    ABI_PAYABLE};
    Arena arena = {0};
    Abi abi = abi_from(&arena, "[{'name':'a','constant':true,'payable':false},"
                               " {'name':'b','constant':false,'payable':true},"
                               " {'name':'c','constant':false,'payable':false},"
                               " {'name':'d','constant':false},"
                               " {'name':'e','inputs':null},"
                               " {'name':'f','constant':true,'stateMutability':'pure'},"
                               " {'type':'fallback','payable':true}]");
    assert_int_equal(abi.functions.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) assert_int_equal(abi.functions.items[i].mutability, expected[i]);
    assert_string_equal(abi.constructor.name, "constructor");
    assert_int_equal(abi.constructor.mutability, ABI_NONPAYABLE);
    assert_int_equal(abi.constructor.inputs->count, 0);
    arena_free(&arena);
}

TEST(overloads_are_told_apart) {
    Arena arena = {0};
    Abi abi = abi_from(
        &arena, "[{'name':'safeTransferFrom','inputs':[{'type':'address'},{'type':'address'},{'type':'uint256'}]},"
                " {'name':'safeTransferFrom','inputs':[{'type':'address'},{'type':'address'},{'type':'uint'},{'type':'"
                "bytes'}]}]");
    assert_int_equal(abi.functions.items[0].selector, 0x42842e0e);
    assert_int_equal(abi.functions.items[1].selector, 0xb88d4fde);
    assert_ptr_equal(abi_find_signature(abi.functions, "safeTransferFrom(address,address,uint256,bytes)"),
                     &abi.functions.items[1]);
    assert_null(abi_find_signature(abi.functions, "safeTransferFrom"));
    arena_free(&arena);
}

TEST(library_functions_without_abi_types_are_left_out) {
    Arena arena = {0};
    Abi abi = abi_from(&arena, "[{'name':'a','inputs':[{'type':'uint256[] storage'}]},"
                               " {'name':'b','inputs':[{'type':'Set.Kind'}]},"
                               " {'name':'c','outputs':[{'type':'IERC20'}]},"
                               " {'name':'d','inputs':[{'type':'token[]','internalType':'contract token[]'}]},"
                               " {'name':'e','inputs':[{'type':'tuple','components':[{'type':'Set.Kind'}]}]},"
                               " {'name':'kept','inputs':[{'type':'address','internalType':'address payable'}]}]");
    assert_int_equal(abi.functions.count, 1);
    assert_string_equal(abi.functions.items->name, "kept");
    arena_free(&arena);
}

static const char *dispatched(const char *entries, const char *calldata) {
    static const char *const roles[] = {
        [ABI_FUNCTION] = "function", [ABI_FALLBACK] = "fallback", [ABI_RECEIVE] = "receive"};
    Arena arena = {0};
    Abi abi = abi_from(&arena, entries);
    const AbiFunction *function = abi_dispatch(&abi, data_from(&arena, calldata));
    const char *role = function ? roles[function->role] : "none";
    arena_free(&arena);
    return role;
}

TEST(calls_are_dispatched_as_solidity_does) {
    const char *all = "[{'type':'receive'},{'type':'fallback'},{'name':'totalSupply'}]";
    assert_string_equal(dispatched(all, "#18160ddd"), "function");
    assert_string_equal(dispatched(all, ""), "receive");
    assert_string_equal(dispatched(all, "#18160d"), "fallback");
    assert_string_equal(dispatched(all, "#00000000"), "fallback");
    assert_string_equal(dispatched("[{'type':'fallback'}]", ""), "fallback");
    assert_string_equal(dispatched("[{'type':'receive'}]", "#00"), "none");
    const char *zero_selector = "[{'name':'wycpnbqcyf'}]";
    assert_string_equal(dispatched(zero_selector, "#00000000"), "function");
    assert_string_equal(dispatched(zero_selector, "#00"), "none");
}

TEST(a_faulty_abi_names_the_entry_and_the_cause) {
    static const char *const cases[][2] = {
        {"{}", "the ABI is not a JSON list"},
        {"[{'name':'f'},5]", "ABI entry 2: it is not an object"},
        {"[{'type':'event'}]", "ABI entry 1: it has no \"name\""},
        {"[{'name':'f();g'}]", "ABI entry 1: its name is not an identifier"},
        {"[{'name':'f\\u0000g'}]", "ABI entry 1 (f): its name is not an identifier"},
        {"[{'name':'f','inputs':{}}]", "ABI entry 1 (f): the parameters are not a list"},
        {"[{'name':'f','inputs':['uint']}]", "ABI entry 1 (f): a parameter has no \"type\""},
        {"[{'name':'f','inputs':[{'type':'tuple'}]}]", "ABI entry 1 (f): a tuple has no \"components\""},
        {"[{'name':'f','outputs':[{'type':'adress'}]}]", "ABI entry 1 (f): type \"adress\": no such ABI type"},
        {"[{'name':'f','stateMutability':'free'}]",
         "ABI entry 1 (f): its \"stateMutability\" is not pure, view, nonpayable or payable"},
        {"[{'type':'method'}]",
         "ABI entry 1: its \"type\" is not function, constructor, fallback, receive, event or error"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *entries = json_from(cases[i][0]);
        Error error = {0};
        Abi abi;
        assert_false(abi_parse(&arena, &abi, entries, &error));
        ASSERT_PRINTED(&error.text, cases[i][1]);
        json_decref(entries);
    }
    arena_free(&arena);
}

TEST(signatures_are_parsed) {
    static const char *const faulty[] = {"",     "f",       "(uint)",  "f(uint", "f(uint)[]",
                                         "f()x", "f()()[]", "f()()()", "f(x)"};
    Arena arena = {0};
    Error error = {0};
    AbiFunction function;
    assert_true(abi_function_parse(&arena, &function, "balanceOf(address)(uint)", &error));
    assert_int_equal(function.selector, 0x70a08231);
    assert_int_equal(function.mutability, ABI_NONPAYABLE);
    assert_string_equal(function.outputs->canonical, "(uint256)");
    assert_true(abi_function_parse(&arena, &function, "_f$((uint, bool)[], int)", &error));
    assert_string_equal(function.signature, "_f$((uint256,bool)[],int256)");
    assert_int_equal(function.outputs->count, 0);
    for (size_t i = 0; i < COUNT_OF(faulty); i++) {
        assert_false(abi_function_parse(&arena, &function, faulty[i], &error));
        assert_string_not_equal(error_message(&error), "");
        error_free(&error);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_modern_abi_is_parsed),
        cmocka_unit_test(tuples_take_their_components),
        cmocka_unit_test(old_flags_stand_in_for_mutability),
        cmocka_unit_test(overloads_are_told_apart),
        cmocka_unit_test(library_functions_without_abi_types_are_left_out),
        cmocka_unit_test(calls_are_dispatched_as_solidity_does),
        cmocka_unit_test(a_faulty_abi_names_the_entry_and_the_cause),
        cmocka_unit_test(signatures_are_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

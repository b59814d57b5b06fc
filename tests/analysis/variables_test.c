#include "analysis/layout/variables.h"

#include "analysis/layout/layout.h"
#include "evm/keccak.h"
#include "project/caps.h"

static const char contracts[] =
    "contract A { enum Phase { Open, Shut } uint constant N = 20; address owner; bool live; }\n" // slot 0
    "contract B is A { int8 level; Phase phase; bytes2 tag; }\n"
    "contract C is A, B {\n"
    " struct Item { uint price; address owner; uint8 rank; Tree[] trees; }\n"
    " struct Tree { Item item; uint size; }\n"
    " mapping(address => mapping(int8 => uint)) owed;\n" // 1
    " Item[] list;\n"                                    // 2
    " uint16[N] few;\n"                                  // 3 and 4
    " string text;\n"                                    // 5
    " mapping(string => Item) named;\n"                  // 6
    " Tree tree;\n"                                      // 7 to 10
    " uint[][2] rows;\n"                                 // 11 and 12
    " A other; function() internal hook; bytes1 last;\n" // 13
    "}";

enum { ALICE = 0xa11ce };

typedef struct Probe {
    Workspace *space;
    const Contract *contract;
    Preimages preimages;
} Probe;

static const char *name_of(UNUSED const void *context, Address address) {
    return word_equal(address, word_of(ALICE)) ? "alice" : NULL;
}

static Bytes encoded(Probe *probe, Word word) {
    uint8_t *bytes = arena_take(&probe->space->arena, WORD_SIZE);
    word_store(bytes, word);
    return (Bytes){bytes, WORD_SIZE};
}

static Word entry(Probe *probe, Word slot, Bytes key, uint64_t distance) {
    Bytes input = bytes_join(&probe->space->arena, key, encoded(probe, slot));
    preimages_add(&probe->preimages, keccak(input), input);
    return word_add(keccak(input), word_of(distance));
}

// Leaves no preimage, as optimised code does not.
static Word element(Probe *probe, Word slot, uint64_t distance) {
    return word_add(keccak(encoded(probe, slot)), word_of(distance));
}

static void expect(Probe *probe, Word key, Word after, const char *expected) {
    VariableChanges changes = {0};
    Text text = {0};
    variables_describe(&probe->space->arena, &changes, probe->space->project,
                       &(SlotChange){probe->contract, key, word_of(0), after}, &probe->preimages,
                       (AbiNames){.name = name_of});
    FOR_EACH (change, &changes)
        text_printf(&text, "%s%s: %s > %s", text.length ? "; " : "", change->name, change->before, change->after);
    vector_free(&changes);
    assert_string_equal(text_finish(&text, &probe->space->arena), expected);
}

static void expect_names(Workspace *space, const Contract *contract) {
    Probe probe = {space, contract, {.arena = {0}}}, *p = &probe;
    Word one = word_of(1), hi = word_at(bytes_of_string("hi\n"), 0);
    expect(p, word_of(0), word_shl(word_of(0xbeef01fe01), 160),
           "live: false > true; level: 0 > -2; phase: Open > Shut; tag: 0x0000 > 0xbeef");
    Word inner = entry(p, one, encoded(p, word_of(ALICE)), 0);
    expect(p, entry(p, inner, encoded(p, WORD_MAX), 0), one, "owed[alice][-1]: 0 > 1");
    expect(p, word_of(2), one, "list.length: 0 > 1");
    expect(p, element(p, word_of(2), 7), word_of(ALICE),
           "list[2].owner: 0x0000000000000000000000000000000000000000 > alice");
    expect(p, entry(p, element(p, word_of(2), 2), (Bytes){0}, 7), one, "list[0].trees[1].size: 0 > 1");
    expect(p, word_of(4), word_of(5 << 16), "few[17]: 0 > 5");
    expect(p, word_of(5), word_or(hi, word_of(6)), "text: \"\" > \"hi\\x0a\"");
    expect(p, word_of(5), word_of(71), "text: \"\" > (35 bytes)");
    expect(p, element(p, word_of(5), 1), hi, "text[32:64]: \"\" > \"hi\\x0a\"");
    expect(p, entry(p, word_of(6), bytes_of_string("a\""), 1), word_shl(one, 160), "named[\"a\\\"\"].rank: 0 > 1");
    expect(p, word_of(10), one, "tree.size: 0 > 1");
    expect(p, element(p, word_of(12), 3), one, "rows[1][3]: 0 > 1");
    expect(p, word_of(13), word_shl(one, 224), "last: 0x00 > 0x01");
    expect(p, word_of(14), one, "slot 14: 0 > 1");
    expect(p, word_of(2), word_of(0), "");
    preimages_free(&probe.preimages);

    Layout layout = layout_of(&space->arena, space->project, contract);
    assert_int_equal(layout_at(layout, word_of(0)).count, 5);
    assert_string_equal(layout_at(layout, word_of(4)).items->name, "few");
    assert_int_equal(layout_at(layout, word_of(14)).count, 0);
}

WORKSPACE_TEST(every_source_of_a_layout_gives_the_same_names) {
    static const char *const versions[] = {OLD_SOLC, NEW_SOLC};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        put_file("C.sol", arena_printf(&space->arena, "pragma solidity %s;\n%s", versions[i], contracts));
        LOAD(space, "C.sol");
        Contract contract = *contract_called(space, "C");
        expect_names(space, &contract);
        contract.storage_layout = NULL;
        expect_names(space, &contract);
    }
}

WORKSPACE_TEST(a_base_without_a_tree_is_not_guessed_at) {
    put_file("node_modules/p/A.sol", "contract A { uint a; }");
    put_file("C.sol", "pragma solidity " OLD_SOLC "; import 'p/A.sol'; contract C is A { uint c; }");
    LOAD(space, "C.sol");
    expect(&(Probe){.space = space, .contract = contract_called(space, "C")}, word_of(0), word_of(1), "slot 0: 0 > 1");
}

WORKSPACE_TEST(without_a_layout_slots_go_by_number) {
    Probe probe = {.space = space}, *p = &probe;
    Word one = word_of(1), admin;
    expect(p, entry(p, word_of(3), encoded(p, word_of(ALICE)), 0), one, "slot 3[alice]: 0 > 1");
    expect(p, entry(p, word_of(3), bytes_of_string("k"), 2), one, "slot 3[\"k\"]+2: 0 > 1");
    expect(p, element(p, word_of(4), 9), WORD_MAX, "slot 4[9]: 0 > 2**256 - 1");
    assert_true(word_parse(&admin, "0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103"));
    expect(p, admin, word_of(ALICE), "eip1967.proxy.admin: 0x0000000000000000000000000000000000000000 > alice");
    preimages_free(&probe.preimages);
}

// Each of the structs holds the next one twice. The last holds the first.
static void expect_bounded(Workspace *space, int count) {
    json_t *types = json_object(), *members = NULL;
    for (int i = count; i--;) {
        const char *next = arena_printf(&space->arena, "%d", (i + 1) % count);
        members = json_pack("[{ss ss ss} {ss ss ss}]", "label", "a", "slot", "0", "type", next, "label", "b", "slot",
                            "0", "type", next);
        json_object_set_new(types, arena_printf(&space->arena, "%d", i), json_pack("{so}", "members", members));
    }
    put_json("A.json", json_pack("{s[] ss s{sO so}}", "abi", "bytecode", "00", "storageLayout", "storage", members,
                                 "types", types));
    Probe probe = {space, LOAD(space, "A.json")->own.items[0], {.arena = {0}}};
    expect(&probe, word_of(5), word_of(1), "slot 5: 0 > 1");
}

WORKSPACE_TEST(types_without_end_are_cut_short) {
    expect_bounded(space, 1);
    expect_bounded(space, 50000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(every_source_of_a_layout_gives_the_same_names),
        IN_WORKSPACE(a_base_without_a_tree_is_not_guessed_at),
        IN_WORKSPACE(without_a_layout_slots_go_by_number),
        UNDER_CAPS(types_without_end_are_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

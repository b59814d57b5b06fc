// Files as editors and other systems save them give the clean file's result, or a message that names the cause.
#include <unistd.h>

#include "config/suites.h"
#include "config/yaml_json.h"
#include "workspace.h"

#define ABI "[{\"type\": \"function\", \"name\": \"f\"}]"

// Its one instruction comes from the text "bug".
static void put_artifact(Workspace *space, const char *path, const char *source) {
    put_file(path_join(&space->arena, path_folder(&space->arena, path), "A.sol"), source);
    const char *map = arena_printf(&space->arena, "%td:3:0", strstr(source, "bug") - source);
    put_json(path, json_pack("{s[s] s{s{s[] ss ss ss}}}", "sourceList", "A.sol", "contracts", "A.sol:A", "abi", "bin",
                             "00", "bin-runtime", "00", "srcmap-runtime", map));
}

WORKSPACE_TEST(lines_are_counted_as_an_editor_does) {
    static const char *const sources[] = {"//\n\nbug\n",      "//\r\n\r\nbug",
                                          "//\r\rbug\r",      "//\r\r\n\r\r\nbug\r\r\n",
                                          "// 日本語\n\nbug", "// caf\xe9\n\nbug"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        put_artifact(space, "my déjà vu/A.JSON", sources[i]);
        LOAD(space, "my déjà vu/A.JSON");
        const Contract *contract = contract_called(space, "A");
        assert_int_equal(mapped_line(contract, "A.sol", "bug"), 3);
        assert_true(bytes_equal(source_line_text(contract->source, 1), bytes_of_string("//")) == (i < 3));
    }
    put_file("B.sol", "// é\r\rimport './Absent.sol';\r");
    ASSERT_REFUSED(space, "B.sol:3: cannot find the import", "B.sol");
}

WORKSPACE_TEST(a_path_that_is_not_utf8_is_named) {
    put_file("A.bin", "00");
    put_file("A.abi", ABI);
    put_file("caf\xe9/A.bin", "00");
    put_file("caf\xe9/A.abi", ABI);
    put_file("folder/caf\xe9.sol", "");
    ASSERT_REFUSED(space, "not UTF-8, so no report could name it; rename it: caf\\xe9/A.bin", "caf\xe9/A.bin");
    ASSERT_REFUSED(space, "caf\\xe9/A.abi", "A.bin", .abi = "caf\xe9/A.abi");
    ASSERT_REFUSED(space, "caf\\xe9.yaml", "A.bin", .config = "caf\xe9.yaml");
    ASSERT_REFUSED(space, "folder/caf\\xe9.sol", "folder");
    assert_int_equal(chdir("caf\xe9"), 0);
    ASSERT_REFUSED(space, "/caf\\xe9/A.bin", "A.bin");
    LOAD(space, "../A.bin");
}

WORKSPACE_TEST(a_fault_is_named_with_its_line) {
    static const struct {
        const char *path, *text, *message;
    } cases[] = {
        {"A.sol", "// caf\xe9\r\ncontract A {\r\n string s = 'caf\xe9'; }", "A.sol:3: not UTF-8"},
        {"A.json", "{\"abi\": [], \"bytecode\": \"00\",\n\"contractName\": \"caf\xe9\"}", "A.json:2: not UTF-8"},
        {"A.json", "{\"abi\": [], \"bytecode\": \"00\"}\n{}", "A.json:2:1: not valid JSON"},
        {"A.abi", "[\n{\"name\": \"f\"},\n]", "A.abi:3:1: not valid JSON"},
        {"A.abi", ABI "\n" ABI, "A.abi:2:1: not valid JSON"},
    };
    put_file("A.bin", "00");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_file(cases[i].path, cases[i].text);
        ASSERT_REFUSED(space, cases[i].message, string_equal(cases[i].path, "A.abi") ? "A.bin" : cases[i].path);
    }
}

static json_t *yaml_of(Workspace *space, const char *text) {
    put_file("e.yaml", text);
    json_t *document = yaml_read_as_json("e.yaml", &space->error);
    return document ? workspace_keep(space, document) : NULL;
}

WORKSPACE_TEST(yaml_is_read_or_its_fault_is_named) {
    json_t *expected = json_pack("{s[sn] s{s[sn]} ss}", "a", "é", "b", "c", "é", "d", "null");
    assert_true(json_equal(yaml_of(space, BYTE_ORDER_MARK "---\r\na: &x [é, ~]\r\nb:\r\n  c: *x\r\nd: 'null'"),
                           workspace_keep(space, expected)));
    assert_true(json_is_object(yaml_of(space, "# nothing\n")));
    assert_null(yaml_of(space, "a: é\r\nb: 2\r\n# caf\xe9\r\n"));
    assert_string_equal(error_message(&space->error), "e.yaml:3: not UTF-8 text: save it as UTF-8");
    assert_null(yaml_of(space, "a: é\nb: \x1b\n"));
    assert_string_equal(error_message(&space->error), "e.yaml:2: not valid YAML: control characters are not allowed");
    assert_null(yaml_of(space, "a: 1\n[b]: 2\n"));
    assert_non_null(strstr(error_message(&space->error), "a key is not text"));
}

WORKSPACE_TEST(a_configurations_ending_may_be_in_capitals) {
    put_file("A.bin", "00");
    put_file("A.abi", ABI);
    put_file("MEDUSA.JSON", "{\"fuzzing\": {\"callSequenceLength\": 7}}");
    const Project *project = LOAD(space, "A.bin", .config = "MEDUSA.JSON");
    Suites suites = {0};
    assert_true(suites_find(&space->arena, &suites, project, contract_called(space, "A"), &space->error));
    assert_int_equal(suites.list.items->rules.depth, 7);
    suites_free(&suites);
}

WORKSPACE_TEST(a_mark_that_forge_stumbles_on_is_named) {
    setenv("XDG_CACHE_HOME", space->folder, 1);
    setenv("PATH", arena_printf(&space->arena, "%s/bin:%s", space->folder, space->previous_path), 1);
    put_program("bin/forge", "#!/bin/sh\n[ $1 = config ] && echo {} && exit\ncat \"$3/complaint\" >&2\nexit 1\n");
    put_file("foundry.toml", "");
    put_file("complaint", " --> src/A.sol:1:1:\n  |\n1 | " BYTE_ORDER_MARK "pragma solidity 0.8.28;\n");
    ASSERT_REFUSED(space, "That source starts with a byte-order mark", ".");
    put_file("complaint", "Source \"x/B.sol\" not found");
    ASSERT_REFUSED(space, "not found", ".");
    assert_null(strstr(error_message(&space->error), "byte-order mark"));
    put_file("remappings.txt", BYTE_ORDER_MARK "x/=src/\r\n");
    ASSERT_REFUSED(space, "remappings.txt starts with a byte-order mark", ".");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(lines_are_counted_as_an_editor_does),
        IN_WORKSPACE(a_path_that_is_not_utf8_is_named),
        IN_WORKSPACE(a_fault_is_named_with_its_line),
        IN_WORKSPACE(yaml_is_read_or_its_fault_is_named),
        IN_WORKSPACE(a_configurations_ending_may_be_in_capitals),
        IN_WORKSPACE(a_mark_that_forge_stumbles_on_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

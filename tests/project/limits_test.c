// Input past a limit is refused by name, and large input within the limits is loaded, in little time and memory.
#include <unistd.h>

#include "caps.h"
#include "config/yaml_json.h"
#include "project/foundry/dotenv.h"

// The piece, this many times between a start and an end. Each # in it becomes the piece's number, and each @ the next.
static const char *repeat(Workspace *space, const char *start, const char *piece, size_t count, const char *end) {
    Text text = {0};
    text_add(&text, start);
    for (size_t i = 0; i < count; i++)
        for (const char *rest = piece; *rest;) {
            size_t length = strcspn(rest, "#@");
            text_append(&text, rest, length);
            rest += length;
            if (*rest) text_printf(&text, "%zu", i + (*rest++ == '@'));
        }
    text_add(&text, end);
    return text_finish(&text, &space->arena);
}

static void assert_said(Workspace *space, const char *message) {
    if (!strstr(error_message(&space->error), message))
        fail_msg("expected \"%s\" in: %s", message, error_message(&space->error));
}

static void put_zeros(const char *path, off_t mebibytes) {
    put_file(path, "");
    assert_int_equal(truncate(path, mebibytes << 20), 0);
}

WORKSPACE_TEST(a_large_file_is_not_read) {
    put_zeros("A.sol", 17);
    ASSERT_REFUSED(space, "A.sol: it is over the limit of 16 MiB", "A.sol");
    put_zeros("A.bin", 1000);
    ASSERT_REFUSED(space, "A.bin: it is over the limit of 16 MiB", "A.bin");
    put_file("A.bin", "00");
    put_zeros("A.abi", 1000);
    ASSERT_REFUSED(space, "A.abi: it is over the limit of 64 MiB", "A.bin");
    put_zeros("A.json", 1025);
    ASSERT_REFUSED(space, "A.json: it is over the limit of 1024 MiB", "A.json");
}

WORKSPACE_TEST(json_has_limits) {
    put_file("d.json", repeat(space, "[", repeat(space, "", "{},", 1000, ""), 3000, "{}]"));
    assert_null(json_read("d.json", &space->error));
    assert_said(space, "d.json: it is over the limit of 1048576 values");
    const char *deep = repeat(space, repeat(space, "", "[", 100000, ""), "]", 100000, "");
    put_file("A.json", arena_printf(&space->arena, "{\"bytecode\": \"00\", \"abi\": %s}", deep));
    ASSERT_REFUSED(space, "the ABI: it is nested deeper than the limit of 2000", "A.json");
    put_file("A.json", arena_printf(&space->arena, "{\"unused\": %s, \"bytecode\": \"00\", \"abi\": []}", deep));
    LOAD(space, "A.json");
    put_file("d.json", arena_printf(&space->arena, "[\"\\\"%s\"]", deep));
    workspace_keep(space, json_read("d.json", &space->error));
}

WORKSPACE_TEST(yaml_has_limits) {
    const char *cases[][2] = {
        {repeat(space, "", "[", 1000000, ""), "e.yaml:1:34: it is nested deeper than the limit of 32"},
        {repeat(space, "k: &a0 x\n", "k: &a@ [*a#]\n", 40, ""), "e.yaml:33:10: it is nested deeper"},
        {repeat(space, "k: &a0 x\n", "k: &a@ [*a#,*a#,*a#,*a#]\n", 20, ""), "over the limit of 65536 values"},
        {repeat(space, repeat(space, "[&a ", "xxxx", 100000, ""), ",*a", 100, "]"), "or 16 MiB"},
        {repeat(space, "", "- &a# x\n", 70000, ""), "over the limit of 65536 values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_file("e.yaml", cases[i][0]);
        assert_null(yaml_read_as_json("e.yaml", &space->error));
        assert_said(space, cases[i][1]);
    }
}

WORKSPACE_TEST(variables_cannot_grow_without_end) {
    json_t *variables = workspace_keep(space, json_object());
    size_t line;
    assert_true(dotenv_parse(variables, &line, repeat(space, "V0=x\r\n", "V@=${V#}${V#}\r\n", 10, ""), &space->error));
    assert_int_equal(json_string_length(json_at(variables, "V10")), 1024);
    assert_false(dotenv_parse(variables, &line, repeat(space, "V0=x\n", "V@=${V#}${V#}\n", 60, ""), &space->error));
    const char *wide = repeat(space, repeat(space, "V=", "x", 60000, "\n"), "W#=${V}\n", 20000, "");
    assert_false(dotenv_parse(variables, &line, wide, &space->error));
    assert_said(space, "over the limit of 1 MiB");
}

WORKSPACE_TEST(a_contract_has_limits) {
    put_file("A.bin", "00");
    put_file("A.abi", repeat(space, "[{\"name\": \"f\"}", ",{\"name\": \"f#\"}", 9999, "]"));
    assert_int_equal(LOAD(space, "A.bin")->own.items[0]->abi.functions.count, 10000);
    put_file("A.abi", repeat(space, "[{\"name\": \"f\"}", ",{\"name\": \"f#\"}", 10000, "]"));
    ASSERT_REFUSED(space, "the ABI is over the limit of 10000 entries", "A.bin");
    put_file("A.json",
             repeat(space, "{\"abi\": [], \"bytecode\": \"00", repeat(space, "", "00", 1024, ""), 8192, "\"}"));
    ASSERT_REFUSED(space, "the code is over the limit of 8 MiB", "A.json");
}

#define CONTRACT "{\"abi\": [], \"bin\": \"00\"}"

WORKSPACE_TEST(a_project_has_limits) {
    put_file("A.json", repeat(space, "{\"contracts\": {", "\"A.sol:C#\": " CONTRACT ",", 50001, "}}"));
    ASSERT_REFUSED(space, "over the limit of 50000 contracts", "A.json");
    const char *start = "{\"contracts\": {\"A.sol:A\": " CONTRACT "}, \"sourceList\": [";
    put_file("A.json", repeat(space, start, "\"#.sol\",", 20001, "\"A.sol\"]}"));
    ASSERT_REFUSED(space, "over the limit of 20000 source files", "A.json");
}

WORKSPACE_TEST(many_sources_and_heirs_load_in_linear_time) {
    enum { COUNT = 15000 };
    const char *text = repeat(space, "{\"input\": {\"sources\": {",
                              "\"C#.sol\": {\"content\": \"contract C# is C@ {}\"},", COUNT, "\"Z.sol\": {}}},");
    text = repeat(space, arena_printf(&space->arena, "%s\"output\": {\"sources\": {", text), "\"C#.sol\": {\"id\": #},",
                  COUNT, "\"Z.sol\": {}}, \"contracts\": {");
    put_file("A.json", repeat(space, text, "\"C#.sol\": {\"C#\": " CONTRACT "},", COUNT, "\"Z.sol\": {}}}}"));
    const Project *project = LOAD(space, "A.json");
    assert_int_equal(project->own.count, COUNT);
    FOR_EACH (contract, &project->own) assert_int_equal((*contract)->heir != NULL, (*contract)->index > 0);
}

WORKSPACE_TEST(many_links_load_in_linear_time) {
    const char *user = "\"A.sol:C#\": {\"abi\": [], \"bin\": \"73__A.sol:Maths___________________________\"},";
    put_file("A.json", repeat(space, "{\"contracts\": {", user, 5000, "\"A.sol:Maths\": " CONTRACT "}}"));
    LOAD(space, "A.json");
    assert_ptr_equal(contract_called(space, "C4999")->libraries.items[0], contract_called(space, "Maths"));
}

WORKSPACE_TEST(a_long_chain_of_imports_is_followed) {
    enum { COUNT = 1000 };
    for (int i = 0; i < COUNT; i++)
        put_file(arena_printf(&space->arena, "%d.sol", i),
                 arena_printf(&space->arena, "pragma solidity 0.1.0; import './%d.sol';", (i + 1) % COUNT));
    ASSERT_REFUSED(space, "satisfies pragma solidity 0.1.0", ".");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_CAPS(a_large_file_is_not_read),
        UNDER_CAPS(json_has_limits),
        UNDER_CAPS(yaml_has_limits),
        UNDER_CAPS(variables_cannot_grow_without_end),
        UNDER_CAPS(a_contract_has_limits),
        UNDER_CAPS(a_project_has_limits),
        UNDER_CAPS(many_sources_and_heirs_load_in_linear_time),
        UNDER_CAPS(many_links_load_in_linear_time),
        UNDER_CAPS(a_long_chain_of_imports_is_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

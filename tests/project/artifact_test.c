// Each test lays out one real compiler output as a build tool does.
#include "project/solidity/compiler.h"
#include "workspace.h"

#define APP "contracts/App.sol"
#define PARTS "contracts/Parts.sol"
#define APP_TEXT                                                                                              \
    PRAGMA "import './Parts.sol';\ncontract App is Base {\n function f() public { n = Maths.twice(n); }\n}\n" \
           "contract Heir is App {}\n"
#define PARTS_TEXT                                                                                   \
    PRAGMA "library Maths { function twice(uint x) public pure returns (uint) { return 2 * x; } }\n" \
           "contract Base { uint n; function reset() public { n = 7; } }\n"

// Both last as long as the workspace.
static json_t *standard_input(Workspace *space) {
    return workspace_keep(space, json_pack("{ss s{s{ss}s{ss}} s{s{s{s[s]s[s]}}}}", "language", "Solidity", "sources",
                                           APP, "content", APP_TEXT, PARTS, "content", PARTS_TEXT, "settings",
                                           "outputSelection", "*", "*", "*", "", "ast"));
}

static json_t *standard_output(Workspace *space) {
    Compiler compiler;
    Skim answer = {0};
    char *text = json_dumps(standard_input(space), 0);
    bool ran = compiler_install(&space->arena, &compiler, (Strings){(const char *[]){NEW_SOLC}, 1}, &space->error) &&
               compiler_run(&space->arena, &answer, &compiler, text, APP, NULL, &space->error);
    free(text);
    if (!ran) fail_msg("%s", error_message(&space->error));
    return workspace_keep(space, skim_parse(answer));
}

static json_t *part(Workspace *space, const char *source, const char *name, const char *path) {
    return json_at(json_object_get(json_object_get(json_at(standard_output(space), "contracts"), source), name), path);
}

static json_t *source_part(Workspace *space, const char *source, const char *path) {
    return json_at(json_object_get(json_at(standard_output(space), "sources"), source), path);
}

static void put_sources(void) {
    put_file(APP, APP_TEXT);
    put_file(PARTS, PARTS_TEXT);
}

// A line of 0 stands for none.
static void assert_app(Workspace *space, unsigned own_line, unsigned inherited_line) {
    const Contract *app = contract_called(space, "App");
    assert_int_equal(app->abi.functions.count, 2);
    assert_int_equal(mapped_line(app, APP, "n = Maths.twice(n)"), own_line);
    assert_int_equal(mapped_line(app, PARTS, "n = 7"), inherited_line);
    assert_linked(app, contract_called(space, "Maths"));
}

WORKSPACE_TEST(standard_json_gets_the_sources_that_are_unchanged) {
    put_json("build/output.json", json_incref(standard_output(space)));
    assert_int_equal(LOAD(space, "build/output.json")->own.count, 4);
    assert_app(space, 0, 0);
    put_sources();
    assert_string_equal(LOAD(space, "build/output.json")->root, space->folder);
    assert_app(space, 4, 3);
    assert_string_equal(contract_called(space, "App")->compiler_version, NEW_SOLC);
    put_file(PARTS, PARTS_TEXT "// edited");
    ASSERT_REFUSED(space, "Parts.sol has changed since build/output.json was built", "build/output.json");
}

static json_t *combined(Workspace *space, const char *source, const char *name) {
    return json_pack("{sOsOsOsO}", "abi", part(space, source, name, "abi"), "bin",
                     part(space, source, name, "evm.bytecode.object"), "bin-runtime",
                     part(space, source, name, "evm.deployedBytecode.object"), "srcmap-runtime",
                     part(space, source, name, "evm.deployedBytecode.sourceMap"));
}

WORKSPACE_TEST(combined_json) {
    put_sources();
    put_json("combined.json",
             json_pack("{s{soso}s[ss]ss}", "contracts", APP ":App", combined(space, APP, "App"), PARTS ":Maths",
                       combined(space, PARTS, "Maths"), "sourceList", APP, PARTS, "version", NEW_SOLC));
    LOAD(space, "combined.json");
    assert_app(space, 4, 3);
}

static json_t *forge_artifact(Workspace *space, const char *source, const char *name) {
    return json_pack("{sOsOsOsosO}", "abi", part(space, source, name, "abi"), "bytecode",
                     part(space, source, name, "evm.bytecode"), "deployedBytecode",
                     part(space, source, name, "evm.deployedBytecode"), "metadata",
                     json_loads(json_string_value(part(space, source, name, "metadata")), 0, NULL), "id",
                     source_part(space, source, "id"));
}

WORKSPACE_TEST(foundry_artifact) {
    put_sources();
    put_json("out/App.sol/App.json", forge_artifact(space, APP, "App"));
    ASSERT_REFUSED(space, "it needs the library Maths", "out/App.sol/App.json");
    put_json("out/Parts.sol/Maths.json", forge_artifact(space, PARTS, "Maths"));
    assert_int_equal(LOAD(space, "out/App.sol/App.json")->own.count, 1);
    assert_app(space, 4, 0);
    put_file("out/build-info/a.json", "{\"source_id_to_path\": {\"0\": \"" APP "\", \"1\": \"" PARTS "\"}}");
    LOAD(space, "out/App.sol/App.json");
    assert_app(space, 4, 3);
    // Builds that disagree tell nothing.
    put_file("out/build-info/b.json", "{\"source_id_to_path\": {\"0\": \"" APP "\", \"2\": \"" PARTS "\"}}");
    LOAD(space, "out/App.sol/App.json");
    assert_app(space, 4, 0);
}

static json_t *hardhat_artifact(Workspace *space, const char *source, const char *name) {
    return json_pack("{sssssOsOsOsOsO}", "contractName", name, "sourceName", source, "abi",
                     part(space, source, name, "abi"), "bytecode", part(space, source, name, "evm.bytecode.object"),
                     "deployedBytecode", part(space, source, name, "evm.deployedBytecode.object"), "linkReferences",
                     part(space, source, name, "evm.bytecode.linkReferences"), "deployedLinkReferences",
                     part(space, source, name, "evm.deployedBytecode.linkReferences"));
}

WORKSPACE_TEST(hardhat_2_artifact) {
    const char *path = "artifacts/" APP "/App.json";
    put_sources();
    put_json(path, hardhat_artifact(space, APP, "App"));
    put_json("artifacts/" PARTS "/Maths.json", hardhat_artifact(space, PARTS, "Maths"));
    LOAD(space, path);
    assert_app(space, 0, 0);
    put_file("artifacts/" APP "/App.dbg.json", "{\"buildInfo\": \"../../build-info/a.json\"}");
    put_json("artifacts/build-info/a.json",
             json_pack("{sOsO}", "input", standard_input(space), "output", standard_output(space)));
    const Project *project = LOAD(space, path);
    assert_app(space, 4, 3);
    assert_string_equal(project->root, space->folder);
    assert_int_equal(project->own.count, 1);
    assert_false(project->own.items[0]->heir);
}

WORKSPACE_TEST(hardhat_3_artifact) {
    json_t *artifact = hardhat_artifact(space, APP, "App");
    json_object_set_new(artifact, "buildInfoId", json_string("a"));
    put_json("artifacts/" APP "/App.json", artifact);
    put_json("artifacts/build-info/a.json", json_pack("{sO}", "input", standard_input(space)));
    put_json("artifacts/build-info/a.output.json", json_pack("{sO}", "output", standard_output(space)));
    LOAD(space, "artifacts/" APP "/App.json");
    assert_app(space, 4, 3);
    assert_int_equal(LOAD(space, "artifacts/build-info/a.json")->own.count, 4);
}

// Truffle spells a placeholder with the library's bare name.
static char *truffle_code(Arena *arena, const json_t *object) {
    static const char placeholder[40] = "__Maths_________________________________";
    char *code = arena_printf(arena, "0x%s", json_string_value(object));
    for (char *place; (place = strstr(code, "__$"));) memcpy(place, placeholder, sizeof placeholder);
    return code;
}

static json_t *truffle_artifact(Workspace *space, const char *source, const char *name, const char *text) {
    return json_pack("{sssOsssssOsssO}", "contractName", name, "abi", part(space, source, name, "abi"), "bytecode",
                     truffle_code(&space->arena, part(space, source, name, "evm.bytecode.object")), "deployedBytecode",
                     truffle_code(&space->arena, part(space, source, name, "evm.deployedBytecode.object")),
                     "deployedSourceMap", part(space, source, name, "evm.deployedBytecode.sourceMap"), "source", text,
                     "ast", source_part(space, source, "ast"));
}

WORKSPACE_TEST(truffle_artifact_holds_its_source) {
    put_json("build/App.json", truffle_artifact(space, APP, "App", APP_TEXT));
    put_json("build/Maths.json", truffle_artifact(space, PARTS, "Maths", PARTS_TEXT));
    LOAD(space, "build/App.json");
    assert_app(space, 4, 0);
}

WORKSPACE_TEST(bad_input_is_named) {
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"", "A.json"},
        {"{\"abi\": [", "A.json"},
        {"[]", "an ABI without code"},
        {"{\"name\": \"package\"}", "no compiled code"},
        {"{\"abi\": [], \"bytecode\": \"0x\"}", "holds no creation code"},
        {"{\"abi\": [], \"bytecode\": \"0x6g\"}", "not hexadecimal"},
        {"{\"bytecode\": \"0x60\"}", "it has no ABI"},
        {"{\"errors\": [{\"severity\": \"error\", \"formattedMessage\": \"TypeError: no\"}]}", "TypeError: no"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_file("A.json", cases[i].text);
        ASSERT_REFUSED(space, cases[i].message, "A.json");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(standard_json_gets_the_sources_that_are_unchanged),
        IN_WORKSPACE(combined_json),
        IN_WORKSPACE(foundry_artifact),
        IN_WORKSPACE(hardhat_2_artifact),
        IN_WORKSPACE(hardhat_3_artifact),
        IN_WORKSPACE(truffle_artifact_holds_its_source),
        IN_WORKSPACE(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

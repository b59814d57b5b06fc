#include <unistd.h>

#include "base/process.h"
#include "workspace.h"

#define CONFIG "[profile.default]\noffline = true\nsolc = '0.8.0'\n" // which --solc overrides
#define VAULT \
    PRAGMA "import 'tool/Base.sol';\ncontract Vault is Base {\n function f() public { n = Maths.twice(n); }\n}\n"

// Keeps the builds out of the user's cache, but shares its compilers.
static void use_own_cache(Workspace *space) {
    const char *compilers = path_in_cache(&space->arena, "solc");
    assert_true(file_make_folders(compilers, &space->error) && file_make_folders(".cache/assay", &space->error));
    assert_int_equal(symlink(compilers, ".cache/assay/solc"), 0);
    setenv("XDG_CACHE_HOME", path_join(&space->arena, space->folder, ".cache"), 1);
}

static void put_project(Workspace *space, const char *config) {
    if (!process_find(&space->arena, "forge")) skip();
    use_own_cache(space);
    put_file("foundry.toml", config);
    put_file("lib/tool/src/Base.sol",
             PRAGMA "library Maths { function twice(uint x) public pure returns (uint) { return 2 * x; } }\r\n"
                    "contract Base {\r\n uint n;\r\n function reset() public { n = 7; }\r\n}\r\n");
    put_file("src/Vault.sol", VAULT);
    put_file("src/Types.sol", PRAGMA "struct Pair { uint a; }");
    put_file("test/Vault.t.sol", PRAGMA "import '../src/Vault.sol'; contract Suite { Vault v = new Vault(); }");
    put_file("script/Deploy.sol", PRAGMA "contract Deploy {}");
    usleep(20000); // a build is remembered only if its files are older than it, by the coarse clock that dates them
}

static void assert_vault(Workspace *space) {
    const Contract *vault = contract_called(space, "Vault");
    assert_int_equal(mapped_line(vault, "src/Vault.sol", "n = Maths.twice(n)"), 4);
    assert_int_equal(mapped_line(vault, "lib/tool/src/Base.sol", "n = 7"), 5);
    assert_int_equal(json_array_size(json_at(lazy_json_tree(vault->storage_layout), "storage")), 1);
    assert_non_null(contract_definition(vault));
    assert_linked(vault, contract_called(space, "Maths"));
}

WORKSPACE_TEST(a_project_is_built_and_left_as_it_was) {
    put_project(space, CONFIG "force = true\nbuild_info = true\nbuild_info_path = 'info'\n");
    put_file("cache/invariant/failures/saved", "");
    const Project *project = LOAD(space, ".", .solc = NEW_SOLC);
    assert_vault(space);
    assert_int_equal(project->own.count, 2);
    assert_int_equal(project->contracts.count, 5);
    assert_true(contract_called(space, "Base")->source->is_dependency);
    assert_non_null(project->forge_config);
    assert_int_equal(file_list(&space->arena, ".").count, 6);
    assert_int_equal(file_list(&space->arena, "cache").count, 1);
    assert_true(file_exists("cache/invariant/failures/saved"));
}

static int number_at(const Project *project, const char *key) {
    return (int)json_number_value(json_at(project->forge_config, key));
}

// Puts a forge first in PATH that leaves the file "ran" behind when it builds or gives its version.
static void watch_forge(Workspace *space) {
    setenv("REAL_FORGE", process_find(&space->arena, "forge"), 1);
    setenv("RAN", path_join(&space->arena, space->folder, "ran"), 1);
    put_program("bin/forge", "#!/bin/sh\n[ $1 = config ] || : > \"$RAN\"\nexec \"$REAL_FORGE\" \"$@\"\n");
    setenv("PATH", arena_printf(&space->arena, "%s/bin:%s", space->folder, space->previous_path), 1);
    usleep(20000);
}

WORKSPACE_TEST(forge_builds_only_after_a_change) {
    put_project(space, CONFIG);
    LOAD(space, ".", .solc = NEW_SOLC);
    watch_forge(space);
    LOAD(space, ".", .solc = NEW_SOLC);
    assert_int_equal(unlink("ran"), 0);
    assert_true(LOAD(space, ".", .solc = NEW_SOLC)->forge_version >= VERSION(1, 0, 0));
    assert_false(file_exists("ran"));
    assert_vault(space);

    // This partial build numbers its sources differently.
    put_file("src/deep/Added.sol", PRAGMA "contract Added { uint m; function g() public { m = 3; } }");
    usleep(20000);
    LOAD(space, ".", .solc = NEW_SOLC);
    assert_int_equal(mapped_line(contract_called(space, "Added"), "src/deep/Added.sol", "m = 3"), 2);
    assert_vault(space);

    put_file("foundry.toml", CONFIG "[invariant]\ndepth = 3\n");
    usleep(20000);
    assert_int_equal(number_at(LOAD(space, ".", .solc = NEW_SOLC), "invariant.depth"), 3);
    assert_int_equal(unlink("src/deep/Added.sol"), 0);
    assert_int_equal(LOAD(space, ".", .solc = NEW_SOLC)->own.count, 2);
}

WORKSPACE_TEST(a_suites_file_gets_the_projects_profile) {
    put_project(space, CONFIG "[fuzz]\nruns = 9\n[profile.ci.invariant]\ndepth = 7\n");
    const Project *project = LOAD(space, "test/Vault.t.sol", .solc = NEW_SOLC, .profile = "ci");
    assert_int_equal(project->own.count, 1);
    assert_int_equal(number_at(project, "invariant.depth"), 7);
    assert_int_equal(number_at(project, "fuzz.runs"), 9);
}

WORKSPACE_TEST(bad_input_is_named) {
    put_project(space, CONFIG);
    put_file("src/Bad.sol", PRAGMA "contract Bad { uint x = y; }");
    ASSERT_REFUSED(space, "src/Bad.sol:2:25", ".", .solc = NEW_SOLC);
    put_file("foundry.toml", "[profile.default\n");
    ASSERT_REFUSED(space, "foundry.toml", ".", .solc = NEW_SOLC);
    put_file("empty/foundry.toml", CONFIG);
    ASSERT_REFUSED(space, "holds no contract", "empty", .solc = NEW_SOLC);
}

WORKSPACE_TEST(a_missing_forge_is_named) {
    put_file("foundry.toml", CONFIG);
    setenv("PATH", "/nonexistent", 1);
    setenv("HOME", space->folder, 1);
    ASSERT_REFUSED(space, "forge is not in PATH", ".");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(a_project_is_built_and_left_as_it_was),

        IN_WORKSPACE(forge_builds_only_after_a_change),
        IN_WORKSPACE(a_suites_file_gets_the_projects_profile),
        IN_WORKSPACE(bad_input_is_named),
        IN_WORKSPACE(a_missing_forge_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <sys/wait.h>
#include <unistd.h>

#include "project/load/load.h"
#include "workspace.h"

#define COUNTER "contract Counter {\n uint n;\n function add(uint x) public {\n  n += x;\n }\n}\n"

WORKSPACE_TEST(the_pragma_chooses_the_compiler) {
    static const char *const versions[] = {OLD_SOLC, NEW_SOLC};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        put_file("A.sol", arena_printf(&space->arena, "pragma solidity %s;\n" COUNTER, versions[i]));
        assert_null(LOAD(space, "A.sol")->forge_config);
        const Contract *counter = contract_called(space, "Counter");
        assert_string_equal(counter->compiler_version, versions[i]);
        assert_non_null(abi_find_signature(counter->abi.functions, "add(uint256)"));
        assert_int_equal(mapped_line(counter, "A.sol", "n += x"), 5);
        assert_string_equal(json_string_at(contract_definition(counter), "name"), "Counter");
    }
    assert_int_equal(
        json_array_size(json_at(lazy_json_tree(contract_called(space, "Counter")->storage_layout), "storage")), 1);
}

WORKSPACE_TEST(a_warm_load_starts_no_program) {
    put_file("A.sol", PRAGMA COUNTER);
    LOAD(space, "A.sol");
    setenv("PATH", "/nonexistent", 1);
    assert_int_equal(LOAD(space, "A.sol")->own.count, 1);
    put_file("A.sol", PRAGMA COUNTER "contract NeverCompiled {}");
    ASSERT_REFUSED(space, "not in PATH", "A.sol");
}

WORKSPACE_TEST(files_load_as_editors_save_them) {
    put_file("A.sol", "\xef\xbb\xbfpragma solidity " NEW_SOLC ";\r\n// caf\xe9\r\ncontract C {\r\n uint n;\r\n"
                      " function f() public { n = 7; }\r\n}\r\n");
    LOAD(space, "A.sol");
    const Contract *contract = contract_called(space, "C");
    assert_int_equal(mapped_line(contract, "A.sol", "n = 7"), 5);
    assert_true(bytes_equal(source_line_text(contract->source, 4), bytes_of_string(" uint n;")));
}

WORKSPACE_TEST(imports_are_found_as_build_tools_find_them) {
    put_file("remappings.txt", "short/=vendor/long name/\r\n");
    put_file("vendor/long name/A.sol", "contract A { uint a; function f() public { a = 1; } }");
    put_file("node_modules/@scope/pkg/B.sol", "import './C.sol'; contract B is C {}");
    put_file("node_modules/@scope/pkg/C.sol", "contract C {}");
    put_file("lib/tool/src/D.sol", "contract D {}");
    put_file("shared/E.sol", "import '../src/Main.sol'; contract E {}");
    put_file("src/Main.sol", "import 'short/A.sol';\nimport {B as Bee} from '@scope/pkg/B.sol';\n"
                             "import * as Tool from 'tool/D.sol';\nimport '../shared/E.sol';\n// import 'absent.sol';\n"
                             "contract Main is A, Bee, Tool.D {}");
    static const char *const versions[] = {NEW_SOLC, OLD_SOLC};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const Project *project = LOAD(space, "src/Main.sol", .solc = versions[i]);
        assert_int_equal(project->own.count, 1);
        assert_string_equal(project->root, space->folder);
        assert_int_equal(mapped_line(project->own.items[0], "vendor/long name/A.sol", "a = 1"), 1);
        assert_true(contract_called(space, "B")->heir && contract_called(space, "D")->heir);
        assert_true(contract_called(space, "C")->source->is_dependency);
        assert_false(contract_called(space, "E")->heir || contract_called(space, "E")->source->is_dependency);
    }
}

WORKSPACE_TEST(remappings_are_read_from_toml_however_it_is_spelt) {
    put_file("foundry.toml", "profile.default.remappings = [\"short/=vendor/\\u0061/\"] # ['short/=other/']\n");
    put_file("vendor/a/A.sol", "contract A {}");
    put_file("src/Main.sol", PRAGMA "import 'short/A.sol'; contract Main is A {}");
    LOAD(space, "src/Main.sol");
    assert_true(contract_inherits(contract_called(space, "Main"), contract_called(space, "A")));
}

WORKSPACE_TEST(a_namesake_of_an_ancestor_is_not_its_own_ancestor) {
    put_file("Real.sol", "contract MockCoin {}");
    put_file("All.sol", "import './Real.sol';");
    put_file("Base.sol", "import './All.sol'; contract MockBase is MockCoin {}");
    put_file("Main.sol", PRAGMA "import {MockBase} from './Base.sol'; contract MockCoin is MockBase {}");
    const Project *project = LOAD(space, "Main.sol");
    FOR_EACH (contract, &project->contracts) assert_false(contract_inherits(*contract, *contract));
}

WORKSPACE_TEST(libraries_are_linked_in_order) {
    put_file("A.sol", "library Inner { function f(uint x) public pure returns (uint) { return x + 1; } }\n"
                      "library Calls { function g(uint x) public pure returns (uint) { return Inner.f(x); } }\n"
                      "contract User { function h(uint x) public pure returns (uint) { return Calls.g(x); } }\n"
                      "interface Face { function f() external; }");
    static const char *const versions[] = {OLD_SOLC, NEW_SOLC};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        LOAD(space, "A.sol", .solc = versions[i]);
        const Contract *user = contract_called(space, "User"), *calls = contract_called(space, "Calls");
        assert_int_equal(user->libraries.count, 2);
        assert_linked(user, calls);
        assert_linked(calls, contract_called(space, "Inner"));
        assert_int_equal(calls->kind, CONTRACT_LIBRARY);
        assert_int_equal(contract_called(space, "Face")->kind, CONTRACT_INTERFACE);
    }
}

WORKSPACE_TEST(deployed_code_is_identified_whatever_its_immutables) {
    put_file("A.sol", PRAGMA "contract A { uint public immutable x = block.number; }");
    const Contract *contract = LOAD(space, "A.sol")->own.items[0];
    assert_int_equal(contract->variable_ranges.count, 1);
    uint8_t *code = arena_copy(&space->arena, contract->runtime.data, contract->runtime.size);
    Bytes deployed = {code, contract->runtime.size};
    code[contract->variable_ranges.items[0].offset] = 1;
    assert_ptr_equal(project_identify(space->project, deployed), contract);
    code[0]++;
    assert_null(project_identify(space->project, deployed));
}

WORKSPACE_TEST(a_stack_too_deep_is_optimised) {
    put_file("A.sol", PRAGMA "contract A { function f(uint x) public pure returns (uint) {\n"
                             "uint a=x;uint b=x;uint c=x;uint d=x;uint e=x;uint g=x;uint h=x;uint i=x;uint j=x;\n"
                             "uint k=x;uint l=x;uint m=x;uint n=x;uint o=x;uint p=x;uint q=x;uint r=x;\n"
                             "return a^b^c^d^e^g^h^i^j^k^l^m^n^o^p^q^r; } }");
    assert_true(LOAD(space, "A.sol")->own.items[0]->creation.size);
}

WORKSPACE_TEST(the_users_own_compiler_comes_first) {
    put_program("bin/solc", "#!/bin/sh\ncase $1 in --version) echo Version: " NEW_SOLC ";;\n"
                            "*) echo '{\"errors\": [{\"severity\": \"error\", \"message\": \"my own\"}]}';; esac\n");
    put_file("A.sol", PRAGMA COUNTER);
    ASSERT_REFUSED(space, "my own", "A.sol", .solc = "bin/solc");
    setenv("PATH", arena_printf(&space->arena, "%s/bin:%s", space->folder, space->previous_path), 1);
    ASSERT_REFUSED(space, "my own", "A.sol");
    put_file("A.sol", "pragma solidity " OLD_SOLC ";\n" COUNTER);
    assert_string_equal(LOAD(space, "A.sol")->own.items[0]->compiler_version, OLD_SOLC);
}

WORKSPACE_TEST(two_runs_install_one_compiler_at_once) {
    put_file("A.sol", "pragma solidity " OLD_SOLC ";\n" COUNTER);
    pid_t children[2];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        if ((children[i] = fork())) continue;
        setenv("XDG_CACHE_HOME", path_join(&space->arena, space->folder, "cache"), 1);
        _exit(!project_load(&(ProjectRequest){.target = "A.sol"}, &space->error));
    }
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        int status = -1;
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_int_equal(status, 0);
    }
}

WORKSPACE_TEST(contracts_are_found_by_name_or_path) {
    put_file("one/T.sol", "contract T {}");
    put_file("two/T.sol", "contract T {}");
    put_file("A.sol", PRAGMA "import {T as U} from './one/T.sol'; import {T as V} from './two/T.sol'; contract A {}");
    const Project *project = LOAD(space, "A.sol");
    assert_string_equal(contract_called(space, "two/T.sol:T")->source_name, "two/T.sol");
    assert_null(project_find(project, "T", &space->error));
    assert_non_null(strstr(error_message(&space->error), "one/T.sol:T, two/T.sol:T"));
    assert_null(project_find(project, "B", &space->error));
    assert_string_equal(error_message(&space->error), "there is no contract called B; the contracts are: A");
}

WORKSPACE_TEST(bad_input_is_named) {
    static const struct {
        const char *text, *solc, *message;
    } cases[] = {
        {PRAGMA "contract A { uint x = y; }", NULL, "DeclarationError: Undeclared identifier.\n --> A.sol:2:23"},
        {PRAGMA "\nimport './Gone.sol';", NULL, "A.sol:3: cannot find the import \"./Gone.sol\""},
        {PRAGMA, NULL, "holds no contract"},
        {"pragma solidity ^0.3.0;", NULL, "no compiler from 0.4.11 on satisfies pragma solidity ^0.3.0 (A.sol)"},
        {PRAGMA "contract A { string s = '\xe9'; }", NULL, "not UTF-8"},
        {PRAGMA COUNTER, OLD_SOLC, "requires different compiler version"},
        {COUNTER, "0.4.10", "needs 0.4.11 or later"},
        {COUNTER, "newest", "neither a version nor a program"},
        {COUNTER, "./gone", "there is no compiler at ./gone"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_file("A.sol", cases[i].text);
        ASSERT_REFUSED(space, cases[i].message, "A.sol", .solc = cases[i].solc);
    }
    ASSERT_REFUSED(space, "no such file or folder: B.sol", "B.sol");
    put_file("empty/notes.txt", "");
    ASSERT_REFUSED(space, "has no foundry.toml", "empty");
    put_file("A.fe", "");
    ASSERT_REFUSED(space, "cannot tell what A.fe is", "A.fe");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(the_pragma_chooses_the_compiler),
        IN_WORKSPACE(a_warm_load_starts_no_program),
        IN_WORKSPACE(files_load_as_editors_save_them),
        IN_WORKSPACE(imports_are_found_as_build_tools_find_them),
        IN_WORKSPACE(remappings_are_read_from_toml_however_it_is_spelt),
        IN_WORKSPACE(a_namesake_of_an_ancestor_is_not_its_own_ancestor),
        IN_WORKSPACE(libraries_are_linked_in_order),
        IN_WORKSPACE(deployed_code_is_identified_whatever_its_immutables),
        IN_WORKSPACE(a_stack_too_deep_is_optimised),
        IN_WORKSPACE(the_users_own_compiler_comes_first),
        IN_WORKSPACE(two_runs_install_one_compiler_at_once),
        IN_WORKSPACE(contracts_are_found_by_name_or_path),
        IN_WORKSPACE(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

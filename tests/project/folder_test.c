#include <unistd.h>

#include "workspace.h"

#define VAULT "contract Vault {}"

WORKSPACE_TEST(a_plain_folder_may_need_several_compilers) {
    put_file("Shared.sol", "pragma solidity >=0.4.0; contract Shared {}");
    put_file("old/A.sol",
             "pragma solidity " OLD_SOLC "; import '../Shared.sol'; contract A { Shared s = new Shared(); }");
    put_file("new one/B.sol",
             PRAGMA "import '../Shared.sol'; import 'tool/T.sol'; contract B { Shared s = new Shared(); }");
    put_file("lib/tool/T.sol", PRAGMA "contract T {}");
    put_file("node_modules/x/Broken.sol", "not Solidity");
    assert_int_equal(LOAD(space, ".")->own.count, 3);
    assert_string_equal(contract_called(space, "A")->compiler_version, OLD_SOLC);
    assert_string_equal(contract_called(space, "B")->compiler_version, NEW_SOLC);
    put_file("Bad.sol", PRAGMA "contract Bad { uint x = y; }");
    ASSERT_REFUSED(space, "Bad.sol:2:25", ".");
}

// A build of contracts/Vault.sol as Hardhat leaves it, with a contract that has since been removed.
static void put_build(bool is_version_3) {
    const char *name = is_version_3 ? "project/contracts/Vault.sol" : "contracts/Vault.sol";
    json_t *contract = json_pack("{s[]s{s{ss}}}", "abi", "evm", "bytecode", "object", "6000");
    json_t *input = json_pack("{s{s{s{ss}}}}", "input", "sources", name, "content", VAULT);
    json_t *output = json_pack("{s{s{s{sOso}}}}", "output", "contracts", name, "Vault", contract, "Removed", contract);
    json_t *artifact = json_pack("{ssss}", "contractName", "Vault", "sourceName", "contracts/Vault.sol");
    put_file("hardhat.config.js", "");
    put_file("contracts/Vault.sol", VAULT);
    if (is_version_3) {
        json_object_update_new(artifact, json_pack("{ssss}", "buildInfoId", "1", "inputSourceName", name));
        json_object_set_new(input, "userSourceNameMap", json_object());
        put_json("artifacts/build-info/1.output.json", output);
    } else {
        put_file("artifacts/contracts/Vault.sol/Vault.dbg.json", "{\"buildInfo\": \"../../build-info/1.json\"}");
        json_object_update_new(input, output);
    }
    put_json("artifacts/build-info/1.json", input);
    put_json("artifacts/contracts/Vault.sol/Vault.json", artifact);
}

WORKSPACE_TEST(without_hardhat_only_a_current_build_serves) {
    static const char *const changes[][2] = {
        {"contracts/Vault.sol", VAULT " "}, {"contracts/new/New.sol", ""}, {"contracts/Vault.sol", NULL}};
    put_program("node_modules/.bin/hardhat", "#!/bin/sh\necho \"asked to $1\" >&2\nexit 1\n");
    for (int is_version_3 = 0; is_version_3 < 2; is_version_3++) {
        put_json("node_modules/hardhat/package.json", json_pack("{ss}", "version", is_version_3 ? "3.0.1" : "2.26.0"));
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            assert_true(file_remove("contracts") && file_remove("artifacts"));
            put_build(is_version_3);
            assert_int_equal(LOAD(space, ".")->contracts.count, 1);
            assert_string_equal(contract_called(space, "Vault")->source->path, "contracts/Vault.sol");
            if (changes[i][1])
                put_file(changes[i][0], changes[i][1]);
            else
                assert_true(file_remove(changes[i][0]));
            ASSERT_REFUSED(space, is_version_3 ? "asked to build" : "asked to compile", ".");
        }
    }
}

WORKSPACE_TEST(hardhat_decides_what_is_stale) {
    put_file("settings/compiler.js", "");
    put_build(false);
    put_file("hardhat.config.js", "module.exports = require('./settings/compiler');");
    put_file("cache/solidity-files-cache.json", "");
    put_program("node_modules/.bin/hardhat", "#!/bin/sh\n: > ran\n");
    LOAD(space, ".");
    assert_true(file_exists("ran"));
    put_program("node_modules/.bin/hardhat", "#!/bin/sh\necho broken >&2\nexit 1\n");
    LOAD(space, ".");
    usleep(20000);
    put_file("settings/compiler.js", "changed");
    ASSERT_REFUSED(space, "broken", ".");
}

// An older build info outlives a change to a package, if it also made the artifacts of other sources.
WORKSPACE_TEST(a_package_is_taken_from_the_build_of_todays_text) {
    put_build(false);
    put_program("node_modules/.bin/hardhat", "#!/bin/sh\n");
    put_file("node_modules/p/P.sol", "contract P { }");
    const char *texts[] = {"contract P { }", "contract P {}"}, *codes[] = {"6001", "6002"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        usleep(20000);
        put_json(arena_printf(&space->arena, "artifacts/build-info/%zu.json", 3 - i),
                 json_pack("{s{s{s{ss}}}s{s{s{s{s[]s{s{ss}}}}}}}", "input", "sources", "p/P.sol", "content", texts[i],
                           "output", "contracts", "p/P.sol", "P", "abi", "evm", "bytecode", "object", codes[i]));
    }
    LOAD(space, ".");
    assert_int_equal(contract_called(space, "P")->creation.data[1], 1);
}

WORKSPACE_TEST(a_file_that_hardhat_leaves_out_takes_its_compiler) {
    put_build(false);
    json_t *info = json_read("artifacts/build-info/1.json", &space->error);
    json_object_set_new(info, "solcVersion", json_string(OLD_SOLC));
    put_json("artifacts/build-info/1.json", info);
    put_file("fuzz/Harness.sol", "pragma solidity >=0.4.0; contract Harness {}");
    LOAD(space, "fuzz/Harness.sol", .mode = "assertion");
    assert_string_equal(contract_called(space, "Harness")->compiler_version, OLD_SOLC);
}

WORKSPACE_TEST(hardhat_serves_where_forge_is_missing) {
    put_build(false);
    put_file("foundry.toml", "");
    setenv("PATH", "/nonexistent", 1);
    setenv("HOME", space->folder, 1);
    assert_int_equal(LOAD(space, ".")->own.count, 1);
    assert_int_equal(LOAD(space, "contracts/Vault.sol", .mode = "assertion")->own.count, 1);
    put_file("contracts/Vault.sol", "");
    ASSERT_REFUSED(space, "Hardhat is not in its node_modules", ".");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(a_plain_folder_may_need_several_compilers),
        IN_WORKSPACE(without_hardhat_only_a_current_build_serves),
        IN_WORKSPACE(hardhat_decides_what_is_stale),
        IN_WORKSPACE(a_package_is_taken_from_the_build_of_todays_text),
        IN_WORKSPACE(a_file_that_hardhat_leaves_out_takes_its_compiler),
        IN_WORKSPACE(hardhat_serves_where_forge_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "project/suites.h"

#include <fcntl.h>
#include <unistd.h>

#include "workspace.h"

#define SOURCES                                                                                       \
    PRAGMA "library Maths { function one() public pure returns (uint) { return 1; } }\n"              \
           "contract Vault { function f() public pure returns (uint) { return Maths.one(); } }\n"     \
           "contract Old { function echidna_holds() public pure returns (bool) { return true; } }\n"  \
           "contract New { function property_holds() public pure returns (bool) { return true; } }\n" \
           "contract VaultFuzz {}\ncontract PoolFuzz {}\n"

static void load(Workspace *space, const char *config, const char *mode) {
    put_file("src/All.sol", SOURCES);
    LOAD(space, ".", .config = config, .mode = mode);
}

static Settings settings_of(Workspace *space, const char *name) {
    Settings settings;
    if (!suites_harness_settings(&space->arena, &settings, space->project, contract_called(space, name), &space->error))
        fail_msg("%s", error_message(&space->error));
    return settings;
}

static const char *harness_names(Workspace *space) {
    Contracts harnesses;
    if (!suites_harnesses(&space->arena, &harnesses, space->project, &space->error))
        return error_message(&space->error);
    Text names = {0};
    FOR_EACH (harness, &harnesses) text_printf(&names, "%s%s", names.length ? " " : "", (*harness)->name);
    return text_finish(&names, &space->arena);
}

WORKSPACE_TEST(echidnas_keys_are_read) {
    put_file("e.yaml",
             "\xef\xbb\xbf# comment\r\ncheckAsserts: true\r\nmulti-abi: yes\r\nseqLen: 30\r\ntestLimit: 100\r\n"
             "sender: ['0x1',\r\n  \"0x2\"]\r\nbalanceAddr: 1e+23\r\nbalanceContract: 0x10\r\nmaxValue: 0\r\n"
             "timeout: null\r\nfilterBlacklist: false\r\nfilterFunctions: ['Old.f()']\r\n"
             "cryticArgs: ['--compile-libraries=(Maths,0xf01),(Gone,0xf02)']\r\n"
             "deployContracts: [['0xf01', Maths], ['0xf02', Gone], ['0x42', Vault]]\r\n"
             "deployBytecodes: [['0x43', '6000']]\r\n");
    load(space, "e.yaml", NULL);
    Settings settings = settings_of(space, "Old");
    assert_int_equal(settings.failing_panics, panic_bit(0x01));
    assert_true(settings.targets_all_contracts && settings.checks_properties);
    assert_false(settings.sends_value || settings.filter_excludes);
    assert_int_equal(settings.runs, 4);
    assert_int_equal(settings.senders.count, 2);
    assert_string_equal(word_decimal(settings.sender_balance).text, "100000000000000000000000");
    assert_int_equal(settings.fixtures.count, 3);
    assert_int_equal(settings.fixtures.items[0].creation.size, 2);
    assert_int_equal(word_clamp(settings.fixtures.items[1].address), 0x42);
    assert_string_equal(settings.fixtures.items[2].contract, "Old");
    assert_int_equal(word_clamp(settings.fixtures.items[2].value), 16);
    load(space, "e.yaml", "overflow");
    assert_int_equal(settings_of(space, "Old").failing_panics, panic_bit(0x11));
}

WORKSPACE_TEST(a_mode_alone_means_echidnas_defaults) {
    load(space, NULL, "property");
    assert_string_equal(harness_names(space), "Old");
    Settings settings = settings_of(space, "Vault");
    assert_int_equal(settings.dialect, DIALECT_ECHIDNA);
    assert_string_equal(word_decimal(settings.max_value).text, "100000000000000000000");
    assert_string_equal(word_hex(settings.fixtures.items[0].address, 40).text,
                        "0x00a329c0648769a73afac7f9381e08fb43dbea72");
}

WORKSPACE_TEST(medusas_targets_are_one_suite) {
    put_file("medusa.json",
             "{\"fuzzing\": {\"targetContracts\": [\"Vault\", \"New\"], \"senderAddresses\": [\"0x7\"],"
             "\"targetContractsBalances\": [\"0\", \"1.5e3\"], \"constructorArgs\": {\"New\": {\"a\": 1}},"
             "\"testing\": {\"assertionTesting\": {\"testViewMethods\": false,"
             "\"panicCodeConfig\": {\"failOnDivideByZero\": true}}}}}");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "Vault");
    Settings settings = settings_of(space, "Vault");
    assert_int_equal(settings.fixtures.count, 2);
    assert_int_equal(word_clamp(settings.fixtures.items[1].value), 1500);
    assert_non_null(json_at(settings.fixtures.items[1].arguments, "a"));
    assert_int_equal(word_clamp(settings.property_sender), 7);
    assert_int_equal(settings.failing_panics, panic_bit(0x01) | panic_bit(0x12));
    assert_false(settings.targets_readers);
    assert_int_equal(settings.runs, 0);
}

WORKSPACE_TEST(the_prefix_chooses_between_tools) {
    put_file("echidna.yaml", "");
    put_file("medusa.json", "{}");
    load(space, NULL, NULL);
    assert_int_equal(settings_of(space, "Old").dialect, DIALECT_ECHIDNA);
    assert_int_equal(settings_of(space, "New").dialect, DIALECT_MEDUSA);
    assert_int_equal(settings_of(space, "Vault").dialect, DIALECT_NONE);
    LOAD(space, "src/All.sol");
    assert_string_equal(harness_names(space), "");
}

WORKSPACE_TEST(names_point_at_harnesses) {
    put_file("src/PoolFuzz.config.yaml", "testMode: assertion\nseqLen: 5");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "PoolFuzz");
    put_file("echidna.config.yml", "testMode: assertion");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "PoolFuzz VaultFuzz");
    assert_int_equal(settings_of(space, "PoolFuzz").depth, 5);
    assert_int_equal(settings_of(space, "VaultFuzz").depth, 100);
    put_file("echidna-vault.yaml", "testMode: assertion\nseqLen: 6");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "PoolFuzz VaultFuzz");
    assert_int_equal(settings_of(space, "VaultFuzz").depth, 6);
}

WORKSPACE_TEST(ignored_keys_are_named_once) {
    put_file("e.yaml", "seqlen: 3\nallowFFI: true\nworkers: 2\ntestDestruction: false");
    load(space, "e.yaml", NULL);
    int saved = dup(STDERR_FILENO), log = open("log", O_WRONLY | O_CREAT, 0600);
    dup2(log, STDERR_FILENO);
    settings_of(space, "Old");
    settings_of(space, "New");
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(log);
    assert_string_equal(file_read_text(&space->arena, "log", &space->error),
                        "warning: e.yaml: allowFFI is ignored: ffi stays off\n"
                        "warning: e.yaml: seqlen is ignored: assay does not know this key\n");
}

WORKSPACE_TEST(bad_configurations_are_named) {
    static const char *const cases[][3] = {
        {"e.yaml", "sender: [", "e.yaml:2:1: not valid YAML"},
        {"e.yaml", "- a", "must hold keys"},
        {"e.yaml", "a: &a [*a]", "e.yaml:1:8: not valid YAML: no value that ends before this alias"},
        {"e.yaml", "seqLen: 0", "seqLen must be at least 1"},
        {"e.yaml", "balanceAddr: 1e99", "balanceAddr must be a whole number"},
        {"e.yaml", "sender: []", "sender must be a list of at least one"},
        {"e.yaml", "deployer: bob", "deployer must be an address"},
        {"e.yaml", "testMode: asert", "testMode must be property"},
        {"m.json", "{\"fuzzing\": {\"targetContracts\": [\"Gone\"]}}", "there is no contract called Gone"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_file(cases[i][0], cases[i][1]);
        load(space, cases[i][0], NULL);
        if (!strstr(harness_names(space), cases[i][2])) fail_msg("%s: %s", cases[i][1], harness_names(space));
    }
}

WORKSPACE_TEST(the_most_demanding_comment_holds) {
    put_file("A.sol", PRAGMA "/// forge-config: default.invariant.runs = 999\ncontract Other {}\n"
                             "/** forge-config: default.invariant.depth = 50 */\ncontract A {\n"
                             " /// forge-config: default.invariant.depth = 10\r\n"
                             " /// forge-config: default.invariant.runs = 1_000\r\n"
                             " function invariant_a() public {}\n"
                             " // forge-config: default.invariant.depth = 900\n"
                             " /// forge-config: ci.invariant.fail-on-revert = true\n"
                             " function invariant_b() public {}\n"
                             " /// forge-config: default.fuzz.runs = 3\n function test_c(uint) public {}\n}\n");
    for (int is_ci = 0; is_ci < 2; is_ci++) {
        const Project *project = LOAD(space, "A.sol", .profile = is_ci ? "ci" : "default");
        Settings settings;
        assert_true(
            suites_foundry_settings(&space->arena, &settings, project, contract_called(space, "A"), &space->error));
        assert_int_equal(settings.depth, 50);
        assert_int_equal(settings.runs, 1000);
        assert_int_equal(settings.fuzz_runs, 3);
        assert_int_equal(settings.fail_on_revert, is_ci);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(echidnas_keys_are_read),        IN_WORKSPACE(a_mode_alone_means_echidnas_defaults),
        IN_WORKSPACE(medusas_targets_are_one_suite), IN_WORKSPACE(the_prefix_chooses_between_tools),
        IN_WORKSPACE(names_point_at_harnesses),      IN_WORKSPACE(ignored_keys_are_named_once),
        IN_WORKSPACE(bad_configurations_are_named),  IN_WORKSPACE(the_most_demanding_comment_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

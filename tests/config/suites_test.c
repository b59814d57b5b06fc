#include "config/suites.h"

#include <fcntl.h>
#include <unistd.h>

#include "config/foundry_filter.h"
#include "config/foundry_settings.h"
#include "project/workspace.h"

#define SOURCES                                                                                       \
    PRAGMA "library Maths { function one() public pure returns (uint) { return 1; } }\n"              \
           "contract Vault { function f() public pure returns (uint) { return Maths.one(); } }\n"     \
           "contract Old { function echidna_holds() public pure returns (bool) { return true; } }\n"  \
           "contract New { function property_holds() public pure returns (bool) { return true; } }\n" \
           "contract VaultFuzz { function f(uint x) public pure { assert(x > 0); } }\n"               \
           "contract PoolFuzz { function g(uint x) public pure { assert(x > 1); } }\n"

static void load(Workspace *space, const char *config, const char *mode) {
    put_file("src/All.sol", SOURCES);
    LOAD(space, ".", .config = config, .mode = mode);
}

// The contract's suites, in the workspace's arena; or with null, all.
static Suites find(Workspace *space, const char *name) {
    Suites suites = {0};
    if (!suites_find(&space->arena, &suites, space->project, name ? contract_called(space, name) : NULL, &space->error))
        suites.list.count = 0;
    Suites copy = {.list.count = suites.list.count};
    copy.list.items = arena_copy(&space->arena, suites.list.items, suites.list.count * sizeof(Suite));
    suites_free(&suites);
    return copy;
}

static Rules rules_of(Workspace *space, const char *name) {
    Suites suites = find(space, name);
    if (!suites.list.count) fail_msg("%s is no suite: %s", name, error_message(&space->error));
    return suites.list.items->rules;
}

// Each suite as "Contract/T", with its tool's initial; or else the error.
static const char *harness_names(Workspace *space) {
    error_free(&space->error);
    Suites suites = find(space, NULL);
    if (space->error.text.length) return error_message(&space->error);
    Text names = {0};
    FOR_EACH (suite, &suites.list)
        text_printf(&names, "%s%s/%c", names.length ? " " : "", suite->contract->name, *suite->rules.tool);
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
    Rules rules = rules_of(space, "Old");
    assert_int_equal(rules.failing_panics, PANIC_BIT(0x01));
    assert_true(rules.targets_all_contracts && rules.checks_properties);
    assert_false(rules_send_value(&rules) || rules.filter_excludes);
    assert_int_equal(rules.call_limit, 100);
    assert_int_equal(rules.senders.count, 2);
    assert_string_equal(word_decimal(rules.funds).text, "100000000000000000000000");
    assert_int_equal(rules.deployments.count, 3);
    assert_int_equal(rules.deployments.items[1].creation.size, 2);
    assert_int_equal(word_clamp(rules.deployments.items[0].address), 0x42);
    assert_string_equal(rules.deployments.items[2].contract, "Old");
    assert_int_equal(word_clamp(rules.deployments.items[2].value), 16);
    load(space, "e.yaml", "overflow");
    assert_int_equal(rules_of(space, "Old").failing_panics, PANIC_BIT(0x11));
}

WORKSPACE_TEST(a_mode_alone_means_echidnas_defaults) {
    load(space, NULL, "property");
    assert_string_equal(harness_names(space), "Old/E");
    Rules rules = rules_of(space, "Vault");
    assert_string_equal(rules.tool, "Echidna");
    assert_string_equal(word_decimal(rules.max_value).text, "100000000000000000000");
    assert_string_equal(word_hex(rules.deployments.items[0].address, 40).text,
                        "0x00a329c0648769a73afac7f9381e08fb43dbea72");
}

WORKSPACE_TEST(medusas_targets_are_one_suite) {
    put_file("medusa.json",
             "{\"fuzzing\": {\"targetContracts\": [\"Vault\", \"New\"], \"senderAddresses\": [\"0x7\"],"
             "\"targetContractsBalances\": [\"0\", \"1.5e3\"], \"constructorArgs\": {\"New\": {\"a\": 1}},"
             "\"testing\": {\"assertionTesting\": {\"testViewMethods\": false,"
             "\"panicCodeConfig\": {\"failOnDivideByZero\": true}}}}}");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "Vault/M");
    Rules rules = rules_of(space, "Vault");
    assert_int_equal(rules.deployments.count, 2);
    assert_int_equal(word_clamp(rules.deployments.items[1].value), 1500);
    assert_non_null(json_at(rules.deployments.items[1].arguments, "a"));
    assert_int_equal(word_clamp(rules.checker), 7);
    assert_int_equal(rules.failing_panics, PANIC_BIT(0x01) | PANIC_BIT(0x12));
    assert_false(rules.targets_readers);
    assert_int_equal(rules.call_limit, 0);
}

WORKSPACE_TEST(the_prefix_chooses_between_tools) {
    put_file("echidna.yaml", "");
    put_file("medusa.json", "{}");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "New/M Old/E");
    assert_int_equal(find(space, "Vault").list.count, 0);
    LOAD(space, "src/All.sol");
    assert_string_equal(harness_names(space), "");
}

WORKSPACE_TEST(file_names_point_at_harnesses) {
    put_file("src/PoolFuzz.config.yaml", "testMode: assertion\nseqLen: 5");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "PoolFuzz/E");
    put_file("echidna.config.yml", "testMode: assertion");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "PoolFuzz/E VaultFuzz/E");
    assert_int_equal(rules_of(space, "PoolFuzz").depth, 5);
    assert_int_equal(rules_of(space, "VaultFuzz").depth, 100);
    put_file("echidna-vault.yaml", "testMode: assertion\nseqLen: 6");
    load(space, NULL, NULL);
    assert_string_equal(harness_names(space), "PoolFuzz/E VaultFuzz/E");
    assert_int_equal(rules_of(space, "VaultFuzz").depth, 6);
}

WORKSPACE_TEST(the_code_shows_the_harness_whatever_its_name) {
    put_file("echidna.yaml", "testMode: assertion");
    put_file("src/All.sol",
             PRAGMA "contract FuzzHarness { uint n; function f(uint x) public { assert((n = x) > 0); } }");
    put_file("test/All.sol", PRAGMA
             "import '../src/All.sol';\n"
             "contract Test { bool public IS_TEST = true; }\n"
             "contract Base is Test { FuzzHarness h = new FuzzHarness(); function g(uint x) public { h.f(x); } }\n"
             "contract Driver is Base { function invariant_a() public {} }\n"
             "contract ForForge is Driver { function setUp() public {} }\n"
             "contract MockToken { function mint() public {} }\n");
    LOAD(space, ".");
    assert_string_equal(harness_names(space), "Driver/E ForForge/F");
    LOAD(space, ".", .config = "echidna.yaml");
    assert_string_equal(harness_names(space), "Driver/E");
}

WORKSPACE_TEST(a_harness_may_be_wrapped_for_forge) {
    put_file("echidna.yaml", "testMode: assertion");
    put_file("src/All.sol", PRAGMA "contract Checks { function f(uint x) public pure { assert(x > 0); } }");
    put_file("test/All.sol", PRAGMA
             "import '../src/All.sol';\n"
             "contract More is Checks {}\n"
             "contract ForForge { More m = new More(); function setUp() public {} function invariant_a() public {} }");
    LOAD(space, ".", .config = "echidna.yaml");
    assert_string_equal(harness_names(space), "More/E");
    put_file("medusa.json", "{\"fuzzing\": {\"targetContracts\": [\"Checks\"]}}");
    LOAD(space, ".", .config = "echidna.yaml");
    assert_string_equal(harness_names(space), "Checks/E");
}

WORKSPACE_TEST(a_second_configuration_runs_only_if_it_checks_more) {
    put_file("H.sol", PRAGMA "contract H { function echidna_a() public pure returns (bool) { return true; }\n"
                             "function f(uint x) public pure { assert(x > 0); } }");
    put_file("echidna.yaml", "");
    put_file("echidna-long.yaml", "seqLen: 900");
    LOAD(space, ".");
    assert_string_equal(harness_names(space), "H/E");
    put_file("medusa.json", "{}");
    LOAD(space, ".");
    assert_string_equal(harness_names(space), "H/E H/M");
}

WORKSPACE_TEST(unknown_keys_are_named_once) {
    put_file("e.yaml", "seqlen: 3\nallowFFI: true\nworkers: 2\ninitialize: e.json");
    load(space, "e.yaml", NULL);
    int saved = dup(STDERR_FILENO), log = open("log", O_WRONLY | O_CREAT, 0600);
    dup2(log, STDERR_FILENO);
    rules_of(space, "Old");
    Rules rules = rules_of(space, "New");
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(log);
    assert_string_equal(file_read_text(&space->arena, "log", &space->error),
                        "warning: e.yaml: seqlen is no setting that assay knows, and is ignored\n");
    assert_int_equal(rules.unsupported.count, 1);
    assert_string_equal(*rules.unsupported.items, "assay cannot follow initialize in e.yaml");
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

WORKSPACE_TEST(checks_with_other_comments_run_apart) {
    put_file("A.t.sol", PRAGMA "/// forge-config: default.invariant.runs = 999\ncontract Other {}\n"
                               "/** forge-config: default.invariant.depth = 50 */\ncontract A {\n"
                               " /// forge-config: default.invariant.depth = 10\r\n"
                               " /// forge-config: default.invariant.runs = 1_000\r\n"
                               " function invariant_a() public {}\n"
                               " // forge-config: default.invariant.depth = 900\n"
                               " /// forge-config: ci.invariant.fail-on-revert = true\n"
                               " function invariant_b() public {}\n"
                               " /// forge-config: default.invariant.runs = 300\n function invariant_c() public {}\n"
                               " /// forge-config: default.fuzz.runs = 3\n function test_c(uint) public {}\n}\n");
    for (int is_ci = 0; is_ci < 2; is_ci++) {
        LOAD(space, "A.t.sol", .profile = is_ci ? "ci" : "default");
        Suites suites = find(space, "A");
        const Suite *all = suites.list.items;
        assert_int_equal(suites.list.count, 3 + is_ci);
        assert_int_equal(all[0].rules.depth, 10);
        assert_int_equal(all[0].rules.call_limit, 10 * 1000);
        assert_int_equal(all[1].rules.checks.count, 2 - is_ci);
        assert_int_equal(all[1].rules.call_limit, 50 * (is_ci ? 256 : 300));
        assert_int_equal(all[1].rules.fails_on_revert, is_ci);
        assert_int_equal(all[2 + is_ci].rules.call_limit, 3);
    }
}

WORKSPACE_TEST(forges_settings_are_read) {
    json_t *settings = json_loads(
        "{\"sender\": \"0x1234\", \"initial_balance\": \"0x99\", \"block_number\": 5, \"chain_id\": \"optimism\","
        "\"evm_version\": \"shanghai\", \"gas_limit\": \"18446744073709551615\", \"invariant\": {\"depth\": 7,"
        "\"runs\": 8, \"fail_on_revert\": true, \"max_time_delay\": 11, \"call_override\": true}}",
        0, NULL);
    Rules rules;
    assert_true(foundry_settings_read(&space->arena, &rules, settings, 0, false, &space->error));
    json_decref(settings);
    assert_int_equal(word_clamp(rules.actors.deployer), 0x1234);
    assert_int_equal(word_clamp(rules.funds), 0x99);
    assert_int_equal(word_clamp(rules.block.number), 5);
    assert_int_equal(rules.block.chain_id, 10);
    assert_true(rules.fork == FORK_SHANGHAI && rules.fails_on_revert);
    assert_int_equal(rules.gas_limit, INT64_MAX);
    assert_int_equal(rules.call_limit, 7 * 8);
    assert_int_equal(rules.max_time_delay, 10);
    assert_true(rules.overrides_calls && !rules.unsupported.count);
}

WORKSPACE_TEST(forges_filters_are_matched) {
    static const struct {
        const char *key, *pattern, *what, *name;
        bool leaves_out;
    } cases[] = {
        {"match_test", "^test_\\d+", "test", "test_12(uint256)", false},
        {"match_test", "^test_\\d+", "test", "test_a(uint256)", true},
        {"no_match_contract", "(?i)fork|(?:Slow)", "contract", "MainnetForkTest", true},
        {"match_test", "^test_[\\w]+\\(", "test", "test_a1(uint256)", false},
        {"match_test", "^test[\\d_]+$", "test", "test_12", false},
        {"match_test", "^test[^\\d]", "test", "test1", true},
        {"match_test", "^test\\D[[:upper:]\\]]", "test", "test_A", false},
        {"match_test", "^[a\\-c]$", "test", "b", true},
        {"match_test", "^test_[a-z]+?\\(", "test", "test_()", true},
        {"match_path", "test/[!a]*", "path", "test/B.t.sol", false},
        {"match_path", "test/[!a]*", "path", "test/a.t.sol", true},
        {"no_match_contract", "Fork", "contract", "VaultTest", false},
        {"no_match_path", "test/{fork,slow}/*", "path", "test/slow/deep/A.t.sol", true},
        {"match_path", "./**/*.t.sol", "path", "A.t.sol", false},
        {"match_path", "*.t.sol", "path", "test/Atxsol", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *settings = json_pack("{ss}", cases[i].key, cases[i].pattern);
        const char *key;
        assert_true(foundry_filter(&space->arena, &key, settings, cases[i].what, cases[i].name, &space->error));
        assert_string_equal(key ? key : "", cases[i].leaves_out ? cases[i].key : "");
        json_decref(settings);
    }
}

static void delays_are_fitted_to_the_pacing(void **state UNUSED) {
    static const struct {
        Pacing pacing;
        uint32_t most_blocks, given[2], fitted[2];
    } cases[] = {
        {PACING_FREE, 10, {500, 0}, {100, 0}},       {PACING_TOGETHER, 10, {5, 0}, {5, 1}},
        {PACING_TOGETHER, 10, {0, 50}, {1, 10}},     {PACING_TOGETHER, 0, {5, 5}, {0, 0}},
        {PACING_SECOND_A_BLOCK, 10, {2, 7}, {7, 7}}, {PACING_SECOND_A_BLOCK, 900, {2, 700}, {100, 100}},
        {PACING_SECOND_A_BLOCK, 10, {0, 0}, {0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Rules rules = {.pacing = cases[i].pacing, .max_time_delay = 100, .max_block_delay = cases[i].most_blocks};
        uint32_t seconds = cases[i].given[0], blocks = cases[i].given[1];
        rules_fit_delays(&rules, &seconds, &blocks);
        assert_int_equal(seconds, cases[i].fitted[0]);
        assert_int_equal(blocks, cases[i].fitted[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(echidnas_keys_are_read),
        IN_WORKSPACE(a_mode_alone_means_echidnas_defaults),
        IN_WORKSPACE(medusas_targets_are_one_suite),
        IN_WORKSPACE(the_prefix_chooses_between_tools),
        IN_WORKSPACE(file_names_point_at_harnesses),
        IN_WORKSPACE(the_code_shows_the_harness_whatever_its_name),
        IN_WORKSPACE(a_harness_may_be_wrapped_for_forge),
        IN_WORKSPACE(a_second_configuration_runs_only_if_it_checks_more),
        IN_WORKSPACE(unknown_keys_are_named_once),
        IN_WORKSPACE(bad_configurations_are_named),
        IN_WORKSPACE(checks_with_other_comments_run_apart),
        IN_WORKSPACE(forges_settings_are_read),
        IN_WORKSPACE(forges_filters_are_matched),
        cmocka_unit_test(delays_are_fitted_to_the_pacing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

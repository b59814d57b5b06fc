#include "config/medusa.h"

#include "base/file.h"
#include "config/build_options.h"
#include "evm/keccak.h"
#include "evm/vm.h"

#define TESTING "fuzzing.testing."
#define PLATFORM "compilation.platformConfig."
#define CHAIN "fuzzing.chainConfig."

// They steer Medusa's search, build or output, and no verdict. A call to ffi needs --ffi whatever enableFFI says.
static const char *const HARMLESS[] = {"fuzzing.worker*",
                                       "fuzzing.shrinkLimit",
                                       "fuzzing.corpusDirectory",
                                       "fuzzing.coverage*",
                                       "fuzzing.revertReporterEnabled",
                                       "fuzzing.pruneFrequency",
                                       "fuzzing.blockGasLimit",
                                       "fuzzing.testing.stopOn*",
                                       "fuzzing.testing.traceAll",
                                       "fuzzing.testing.verbosity",
                                       "fuzzing.chainConfig.skipAccountChecks",
                                       "fuzzing.chainConfig.cheatCodes.enableFFI",
                                       "fuzzing.chainConfig.contractAddressOverrides",
                                       "fuzzing.chainConfig.genesisContractMappings",
                                       "fuzzing.chainConfig.forkConfig.*",
                                       "compilation",
                                       "slither",
                                       "logging",
                                       "$schema"};

static const char *const PREFIX[] = {"property_"}, *const OPTIMISATION_PREFIX[] = {"optimize_"};

static Role role_of(const Rules *rules, const Contract *contract UNUSED, const AbiFunction *function) {
    bool is_named_property = has_prefix_among(rules->property_prefixes, function->name);
    if (is_named_property && is_shaped_as_check(function, ABI_BOOL))
        return rules->checks_properties ? ROLE_PROPERTY : ROLE_DISABLED;
    if (has_prefix_among(rules->optimisation_prefixes, function->name) && is_shaped_as_check(function, ABI_INT))
        return rules->optimises ? ROLE_OBJECTIVE : ROLE_DISABLED;
    // One of another shape is called like any function, which checks it only if assertions count.
    return is_named_property && rules->checks_properties && !rules->failing_panics ? ROLE_MISSHAPEN : ROLE_TARGET;
}

static Rules defaults(void) {
    return (Rules){
        .tool = "Medusa",
        .fork = FORK_PRAGUE,
        .block = {.number = word_of(1),
                  .timestamp = word_of(1),
                  .randomness = keccak(bytes_of_string("randomness")), // there, the hash of the block before
                  .blob_base_fee = word_of(1),
                  .gas_price = word_of(1),
                  .gas_limit = UINT64_MAX >> 4,
                  .chain_id = 1},
        .actors = actors_of_suite(USUAL_SENDERS[2]),
        .funds = {{UINT64_MAX, UINT64_MAX}},
        .has_block_each = true,
        .needs_targets = true,
        .senders = {USUAL_SENDERS, COUNT_OF(USUAL_SENDERS)},
        .role_of = role_of,
        .property_prefixes = {PREFIX, 1},
        .optimisation_prefixes = {OPTIMISATION_PREFIX, 1},
        .targets_fallbacks = true,
        .filter_excludes = true,
        .shares_calls_evenly = true,
        .depth = 100,
        .max_time_delay = 604800,
        .max_block_delay = 60480,
        .pacing = PACING_SECOND_A_BLOCK,
        .max_value = word_of(UINT64_MAX),
        .gas_limit = 12500000,
        .checks_after_failure = true,
        .check_interval = 1,
        .cheats = {.assert_effect = ASSERT_PANICS, .pranker_pays = true},
    };
}

static uint64_t read_panics(Config *config) {
    static const struct {
        const char *name;
        uint32_t code;
    } panics[] = {
        {"CompilerInsertedPanic", 0x00},
        {"Assertion", 0x01},
        {"ArithmeticUnderflow", 0x11},
        {"DivideByZero", 0x12},
        {"EnumTypeConversionOutOfBounds", 0x21},
        {"IncorrectStorageAccess", 0x22},
        {"PopEmptyArray", 0x31},
        {"OutOfBoundsArrayAccess", 0x32},
        {"AllocateTooMuchMemory", 0x41},
        {"CallUninitializedVariable", 0x51},
    };
    static const char *const tables[] = {"assertionModes", "panicCodeConfig"}; // the retired name first
    uint64_t failing = 0;
    for (size_t i = 0; i < COUNT_OF(panics); i++) {
        bool fails = panics[i].code == PANIC_ASSERT;
        for (size_t j = 0; j < COUNT_OF(tables); j++)
            fails = config_flag(
                config, arena_printf(config->arena, TESTING "assertionTesting.%s.failOn%s", tables[j], panics[i].name),
                fails);
        if (fails) failing |= PANIC_BIT(panics[i].code);
    }
    return config_flag(config, TESTING "assertionTesting.enabled", true) ? failing : 0;
}

static void read_testing(Config *config, Rules *rules) {
    rules->failing_panics = read_panics(config);
    rules->checks_properties = config_flag(config, TESTING "propertyTesting.enabled", true);
    rules->optimises = config_flag(config, TESTING "optimizationTesting.enabled", true);
    config_strings(config, TESTING "propertyTesting.testPrefixes", &rules->property_prefixes);
    config_strings(config, TESTING "optimizationTesting.testPrefixes", &rules->optimisation_prefixes);
    rules->targets_all_contracts = rules->checks_all_contracts = rules->judges_all_contracts =
        config_flag(config, TESTING "testAllContracts", false);
    bool retired = config_flag(config, TESTING "assertionTesting.testViewMethods", true);
    rules->targets_readers = config_flag(config, TESTING "testViewMethods", retired);

    Strings only = {0};
    config_strings(config, TESTING "targetFunctionSignatures", &only);
    config_strings(config, TESTING "excludeFunctionSignatures", &rules->function_filter);
    if (!only.count) return;
    if (rules->function_filter.count)
        config_reject(config, TESTING "excludeFunctionSignatures", "empty if targetFunctionSignatures is not");
    rules->function_filter = only;
    rules->filter_excludes = false;
}

static const char *bare_name(const char *name) {
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

static void read_set_up(Config *config, Rules *rules, const Contract *harness) {
    Strings targets = {0};
    config_address(config, "fuzzing.deployerAddress", &rules->actors.deployer);
    config_strings(config, "fuzzing.deploymentOrder", &targets);
    config_strings(config, "fuzzing.targetContracts", &targets);
    const json_t *balances = config_list(config, "fuzzing.targetContractsBalances");
    const json_t *arguments = config_table(config, "fuzzing.constructorArgs");
    const json_t *placed = config_table(config, "fuzzing.predeployedContracts"), *address;
    // As with Medusa's --target-contracts.
    if (harness && !strings_contain(targets, harness->name)) targets = (Strings){&harness->name, 1};

    const char *name;
    json_object_foreach((json_t *)placed, name, address) {
        config_place(config, (Deployment){.contract = name,
                                          .address = config_as_address(config, "fuzzing.predeployedContracts", address),
                                          .arguments = json_object_get(arguments, name),
                                          .is_target = true});
    }
    for (size_t i = 0; i < targets.count; i++) {
        name = bare_name(targets.items[i]);
        Deployment deployment = {.contract = harness && string_equal(name, harness->name) ? harness->unique_name : name,
                                 .arguments = json_object_get(arguments, name),
                                 .is_target = true,
                                 .is_harness = true};
        if (i < json_array_size(balances))
            deployment.value = config_as_word(config, "fuzzing.targetContractsBalances", json_array_get(balances, i));
        vector_push(&config->deployments, deployment);
    }
    config_finish_set_up(config, rules);
}

static void read_chain(Config *config, Rules *rules) {
    if (!config_flag(config, CHAIN "codeSizeCheckDisabled", true)) rules->code_limit = CODE_SIZE_LIMIT;
    rules->cheats.are_off = !config_flag(config, CHAIN "cheatCodes.cheatCodesEnabled", true);
    if (config_string(config, CHAIN "genesisStateFile")) config_unsupported(config, CHAIN "genesisStateFile");
    if (!config_flag(config, CHAIN "forkConfig.forkModeEnabled", false)) return;
    rules->chain.url = config_string(config, CHAIN "forkConfig.rpcUrl");
    config_u64(config, CHAIN "forkConfig.rpcBlock", &rules->chain.block);
    if (!rules->chain.url) config_reject(config, CHAIN "forkConfig.rpcUrl", "a node's URL");
}

// Medusa works in its configuration's folder.
void medusa_read_build(Config *config, CompilerOptions *options) {
    Arena *arena = config->arena;
    config->ignores_case = true;
    const char *target = config_string(config, PLATFORM "target");
    if (target && string_ends_with(target, ".sol"))
        options->file =
            path_absolute(arena, path_join(arena, path_folder(arena, path_absolute(arena, config->path)), target));
    Version version = version_find(config_string(config, PLATFORM "solcVersion") ?: "");
    if (version) options->version = arena_string(arena, version_text(version).text);
    options->ignores_tool = string_equal(config_string(config, "compilation.platform") ?: "", "solc");
    Strings words = {0};
    config_strings(config, PLATFORM "args", &words);
    build_options_read_crytic(config, options, words);
}

void medusa_read(Config *config, Rules *rules, const Contract *harness) {
    *rules = defaults();
    config->ignores_case = true; // as Go reads JSON
    config_senders(config, "fuzzing.senderAddresses", rules);
    rules->checker = rules->senders.items[0];
    config_u64(config, "fuzzing.transactionGasLimit", &rules->gas_limit);
    rules->check_gas_limit = rules->gas_limit;
    config_u32(config, "fuzzing.blockTimestampDelayMax", &rules->max_time_delay);
    config_u32(config, "fuzzing.blockNumberDelayMax", &rules->max_block_delay);
    config_depth(config, "fuzzing.callSequenceLength", rules);
    config_u64(config, "fuzzing.testLimit", &rules->call_limit);
    config_u32(config, "fuzzing.timeout", &rules->timeout);
    read_chain(config, rules);
    read_testing(config, rules);
    read_set_up(config, rules, harness);
    build_options_check(config, medusa_read_build);
    config_report_unknown(config, (Strings){HARMLESS, COUNT_OF(HARMLESS)});
}

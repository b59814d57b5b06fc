#include "base/file.h"
#include "project/config/dialects.h"

#define TESTING "fuzzing.testing."
#define CHAIN "fuzzing.chainConfig."

// They steer Medusa's search, build or output, and no verdict.
static const char *const HARMLESS[] = {"fuzzing.worker*",
                                       "fuzzing.shrinkLimit",
                                       "fuzzing.coverage*",
                                       "fuzzing.revertReporterEnabled",
                                       "fuzzing.pruneFrequency",
                                       "fuzzing.blockGasLimit",
                                       "fuzzing.testing.stopOn*",
                                       "fuzzing.testing.traceAll",
                                       "fuzzing.testing.verbosity",
                                       "fuzzing.chainConfig.skipAccountChecks",
                                       "fuzzing.chainConfig.forkConfig.*",
                                       "compilation",
                                       "slither",
                                       "logging",
                                       "$schema"};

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
        bool fails = panics[i].code == 0x01;
        for (size_t j = 0; j < COUNT_OF(tables); j++)
            fails = config_flag(
                config, arena_printf(config->arena, TESTING "assertionTesting.%s.failOn%s", tables[j], panics[i].name),
                fails);
        if (fails) failing |= panic_bit(panics[i].code);
    }
    return config_flag(config, TESTING "assertionTesting.enabled", true) ? failing : 0;
}

static void read_testing(Config *config, Settings *settings) {
    settings->failing_panics = read_panics(config);
    settings->checks_properties = config_flag(config, TESTING "propertyTesting.enabled", true);
    settings->optimises = config_flag(config, TESTING "optimizationTesting.enabled", true);
    config_strings(config, TESTING "propertyTesting.testPrefixes", &settings->property_prefixes);
    config_strings(config, TESTING "optimizationTesting.testPrefixes", &settings->optimisation_prefixes);
    settings->targets_all_contracts = config_flag(config, TESTING "testAllContracts", false);
    bool retired = config_flag(config, TESTING "assertionTesting.testViewMethods", true);
    settings->targets_readers = config_flag(config, TESTING "testViewMethods", retired);

    Strings only = {0};
    config_strings(config, TESTING "targetFunctionSignatures", &only);
    config_strings(config, TESTING "excludeFunctionSignatures", &settings->function_filter);
    if (!only.count) return;
    if (settings->function_filter.count)
        config_reject(config, TESTING "excludeFunctionSignatures", "empty if targetFunctionSignatures is not");
    settings->function_filter = only;
    settings->filter_excludes = false;
}

static const char *bare_name(const char *name) {
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

static void read_fixtures(Config *config, Settings *settings, const char *harness) {
    Strings targets = {0};
    config_strings(config, "fuzzing.deploymentOrder", &targets);
    config_strings(config, "fuzzing.targetContracts", &targets);
    const json_t *balances = config_list(config, "fuzzing.targetContractsBalances");
    const json_t *arguments = config_table(config, "fuzzing.constructorArgs");
    const json_t *placed = config_table(config, "fuzzing.predeployedContracts"), *address;
    // Another contract replaces the list, as with Medusa's --target-contracts.
    if (harness && !strings_contain(targets, bare_name(harness))) targets = (Strings){&harness, 1};

    const char *name;
    json_object_foreach((json_t *)placed, name, address) {
        config_place(config, (Fixture){.contract = name,
                                       .address = config_as_address(config, "fuzzing.predeployedContracts", address),
                                       .arguments = json_object_get(arguments, name)});
    }
    for (size_t i = 0; i < targets.count; i++) {
        name = bare_name(targets.items[i]);
        Fixture fixture = {.contract = harness && string_equal(name, bare_name(harness)) ? harness : name,
                           .arguments = json_object_get(arguments, name),
                           .is_harness = true};
        if (i < json_array_size(balances))
            fixture.value = config_as_word(config, "fuzzing.targetContractsBalances", json_array_get(balances, i));
        vector_push(&config->fixtures, fixture);
    }
    config_finish_fixtures(config, settings);
}

static void report_ignored(Config *config) {
    static const struct {
        const char *key;
        bool usual;
        const char *consequence;
    } flags[] = {
        {CHAIN "codeSizeCheckDisabled", true, "code may be of any size"},
        {CHAIN "cheatCodes.cheatCodesEnabled", true, "cheatcodes stay on"},
        {CHAIN "cheatCodes.enableFFI", false, "ffi stays off"},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (config_flag(config, flags[i].key, flags[i].usual) != flags[i].usual)
            config_ignore(config, flags[i].key, flags[i].consequence);
    config_report_unknown(config, (Strings){HARMLESS, COUNT_OF(HARMLESS)});
}

void medusa_read(Config *config, Settings *settings, const char *harness) {
    *settings = settings_default(DIALECT_MEDUSA);
    config_address(config, "fuzzing.deployerAddress", &settings->deployer);
    config_senders(config, "fuzzing.senderAddresses", settings);
    settings->property_sender = settings->senders.items[0];
    config_u64(config, "fuzzing.transactionGasLimit", &settings->gas_limit);
    config_u32(config, "fuzzing.blockTimestampDelayMax", &settings->max_time_delay);
    config_u32(config, "fuzzing.blockNumberDelayMax", &settings->max_block_delay);
    config_budget(config, "fuzzing.callSequenceLength", "fuzzing.testLimit", settings);
    config_u32(config, "fuzzing.timeout", &settings->timeout);

    // Medusa works in its configuration's folder.
    Arena *arena = config->arena;
    const char *corpus = config_string(config, "fuzzing.corpusDirectory");
    if (corpus) settings->corpus = path_join(arena, path_folder(arena, path_absolute(arena, config->path)), corpus);
    if (config_flag(config, CHAIN "forkConfig.forkModeEnabled", false)) {
        settings->chain.url = config_string(config, CHAIN "forkConfig.rpcUrl");
        config_u64(config, CHAIN "forkConfig.rpcBlock", &settings->chain.block);
        if (!settings->chain.url) config_reject(config, CHAIN "forkConfig.rpcUrl", "a node's URL");
    }
    read_testing(config, settings);
    read_fixtures(config, settings, harness);
    report_ignored(config);
}

#include "base/file.h"
#include "project/config/dialects.h"

// They steer Echidna's search, build or output, and no verdict.
static const char *const HARMLESS[] = {"projectName", "stopOnFail",     "shrinkLimit",     "coverage*",
                                       "format",      "disableSlither", "quiet",           "seed",
                                       "dictFreq",    "mutConsts",      "etherscanApiKey", "disableOnchainSources",
                                       "workers",     "allEvents",      "server",          "symExec*",
                                       "codeSize",    "estimateGas",    "dashboard",       "solcLibs"};

bool echidna_set_mode(Settings *settings, const char *mode) {
    settings->checks_properties = string_equal(mode, "property");
    settings->optimises = string_equal(mode, "optimization");
    settings->failing_panics = string_equal(mode, "assertion")  ? panic_bit(0x01)
                               : string_equal(mode, "overflow") ? panic_bit(0x11)
                                                                : 0;
    return settings->checks_properties || settings->optimises || settings->failing_panics ||
           string_equal(mode, "exploration");
}

static void read_mode(Config *config, Settings *settings) {
    const char *mode = config_string(config, "testMode");
    bool asserts = config_flag(config, "checkAsserts", false), explores = config_flag(config, "benchmarkMode", false);
    bool checks_both = !mode && asserts; // the retired key added assertions to the properties
    if (!mode) mode = asserts ? "assertion" : explores ? "exploration" : "property";
    if (config->project->request.mode) return;
    if (string_equal(mode, "foundry") || string_equal(mode, "dapptest"))
        settings->dialect = DIALECT_NONE; // such tests run under forge's rules
    else if (!echidna_set_mode(settings, string_equal(mode, "verification") ? "assertion" : mode))
        config_reject(config, "testMode", ECHIDNA_MODES);
    settings->checks_properties |= checks_both;
}

// True if an option for the compiler holds the text.
static bool has_build_option(Config *config, const char *text) {
    Strings options = {0};
    config_strings(config, "cryticArgs", &options);
    FOR_EACH (option, &options)
        if (strstr(*option, text)) return true;
    const char *solc_options = config_string(config, "solcArgs");
    return solc_options && strstr(solc_options, text);
}

// A library that --compile-libraries places need not be among what was built.
static bool is_unused_library(Config *config, const char *name) {
    FOR_EACH (contract, &config->project->contracts)
        if (string_equal((*contract)->name, name)) return false;
    return has_build_option(config, arena_printf(config->arena, "(%s,", name));
}

static void read_deployments(Config *config, const char *key, bool is_code) {
    const json_t *list = config_list(config, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *pair = json_array_get(list, i);
        const char *what = json_string_value(json_array_get(pair, 1));
        Fixture fixture = {.contract = is_code ? NULL : what};
        if (!what || (is_code && !bytes_from_hex(config->arena, &fixture.creation, what))) {
            config_reject(config, key, is_code ? "a list of [address, hexadecimal code]" : "a list of [address, name]");
            return;
        }
        fixture.address = config_as_address(config, key, json_array_get(pair, 0));
        if (is_code)
            vector_push(&config->fixtures, fixture);
        else if (!is_unused_library(config, what))
            config_place(config, fixture);
    }
}

static void read_fixtures(Config *config, Settings *settings, const char *harness) {
    read_deployments(config, "deployBytecodes", true);
    read_deployments(config, "deployContracts", false);
    Fixture own = {.contract = harness,
                   .address = ADDRESS(0x00a329c0, 0x648769a73afac7f9, 0x381e08fb43dbea72),
                   .is_harness = true};
    config_address(config, "contractAddr", &own.address);
    config_word(config, "balanceContract", &own.value);
    if (harness) vector_push(&config->fixtures, own);
    config_finish_fixtures(config, settings);
}

static void report_ignored(Config *config, const Settings *settings) {
    uint64_t property_gas = settings_default(DIALECT_ECHIDNA).gas_limit, gas_price = 0;
    config_u64(config, "propMaxGas", &property_gas);
    config_u64(config, "maxGasprice", &gas_price);
    if (settings->checks_properties && property_gas != settings->gas_limit)
        config_ignore(config, "propMaxGas", "properties get the gas of testMaxGas");
    if (gas_price) config_ignore(config, "maxGasprice", "the gas price is not varied");
    if (config_flag(config, "testDestruction", false))
        config_ignore(config, "testDestruction", "a self-destruct is not a failure");
    if (config_flag(config, "allowFFI", false)) config_ignore(config, "allowFFI", "ffi stays off");
    if (config_string(config, "initialize")) config_ignore(config, "initialize", "its transactions are not replayed");
    if (has_build_option(config, "--evm-version") || has_build_option(config, "--solc-remaps"))
        config_ignore(config, "what cryticArgs or solcArgs tell the compiler", "the project's own settings hold");
    config_report_unknown(config, (Strings){HARMLESS, COUNT_OF(HARMLESS)});
}

// As under Echidna, the environment overrides the file, and a block that is no number is the latest.
static void read_chain(Config *config, ChainRequest *chain) {
    chain->url = config_string(config, "rpcUrl");
    config_u64(config, "rpcBlock", &chain->block);
    const char *url = getenv("ECHIDNA_RPC_URL"), *block = getenv("ECHIDNA_RPC_BLOCK");
    Word number;
    if (url && *url) chain->url = url;
    if (block && word_parse(&number, block)) chain->block = word_clamp(number);
}

void echidna_read(Config *config, Settings *settings, const char *harness) {
    *settings = settings_default(DIALECT_ECHIDNA);
    read_mode(config, settings);
    const char *prefix = config_string(config, "prefix"), *corpus = config_string(config, "corpusDir");
    if (prefix) {
        settings->property_prefixes = (Strings){arena_copy(config->arena, (const void *)&prefix, sizeof prefix), 1};
        settings->optimisation_prefixes = settings->property_prefixes;
    }
    if (corpus) settings->corpus = path_join(config->arena, config->project->root, corpus);

    config_address(config, "deployer", &settings->deployer);
    config_senders(config, "sender", settings);
    config_address(config, "psender", &settings->property_sender);
    config_word(config, "initialBalance", &settings->sender_balance);
    config_word(config, "balanceAddr", &settings->sender_balance);
    config_word(config, "maxValue", &settings->max_value);
    settings->sends_value = !word_is_zero(settings->max_value);
    config_u64(config, "testMaxGas", &settings->gas_limit);
    config_u32(config, "maxTimeDelay", &settings->max_time_delay);
    config_u32(config, "maxBlockDelay", &settings->max_block_delay);
    config_budget(config, "seqLen", "testLimit", settings);
    config_u32(config, "timeout", &settings->timeout);

    settings->targets_all_contracts = config_flag(config, "allContracts", config_flag(config, "multi-abi", false));
    settings->targets_readers = !config_flag(config, "excludeViewPure", false);
    config_strings(config, "filterFunctions", &settings->function_filter);
    settings->filter_excludes = config_flag(config, "filterBlacklist", true);
    read_chain(config, &settings->chain);
    read_fixtures(config, settings, harness);
    report_ignored(config, settings);
}

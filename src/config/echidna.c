#include "config/echidna.h"

#include "config/build_options.h"

// They steer Echidna's search, build or output, and no verdict. Libraries are linked without solcLibs, and a call to
// ffi needs --ffi whatever allowFFI says.
static const char *const HARMLESS[] = {
    "projectName", "stopOnFail", "shrinkLimit", "coverage*", "format",          "disableSlither",
    "quiet",       "seed",       "dictFreq",    "mutConsts", "etherscanApiKey", "disableOnchainSources",
    "workers",     "allEvents",  "server",      "symExec*",  "allowFFI",        "estimateGas",
    "dashboard",   "solcLibs",   "corpusDir"};

static const char *const PREFIX[] = {"echidna_"};

// No mode calls a function with the prefix.
static Role role_of(const Rules *rules, const Contract *contract UNUSED, const AbiFunction *function) {
    if (!has_prefix_among(rules->property_prefixes, function->name)) return ROLE_TARGET;
    if (function->inputs->count) return ROLE_MISSHAPEN;
    if (rules->checks_properties) return is_shaped_as_check(function, ABI_BOOL) ? ROLE_PROPERTY : ROLE_MISSHAPEN;
    if (rules->optimises) return is_shaped_as_check(function, ABI_INT) ? ROLE_OBJECTIVE : ROLE_MISSHAPEN;
    return ROLE_DISABLED;
}

// With sequences of one call, this mode runs tests with arguments. With longer ones it runs invariants too, as calls.
static Role role_in_foundry_mode(const Rules *rules, const Contract *contract, const AbiFunction *function) {
    Role role = role_of(rules, contract, function);
    if (role != ROLE_TARGET) return role;
    bool is_test = string_starts_with(function->name, "test"), has_inputs = function->inputs->count;
    if (string_starts_with(function->name, "invariant_")) return rules->fails_on_fault ? ROLE_TEST : ROLE_DISABLED;
    return is_test && has_inputs ? ROLE_TEST : is_test || has_inputs ? ROLE_TARGET : ROLE_RESERVED;
}

static Rules defaults(void) {
    return (Rules){
        .tool = "Echidna",
        .fork = FORK_OSAKA,
        .block = {.number = word_of(4370000),
                  .timestamp = word_of(1524785992),
                  .randomness = word_of(42069),
                  .blob_base_fee = word_of(1),
                  .gas_limit = UINT32_MAX,
                  .chain_id = 1},
        .actors = actors_of_suite(USUAL_SENDERS[2]),
        .funds = word_of(UINT32_MAX),
        .senders = {USUAL_SENDERS, COUNT_OF(USUAL_SENDERS)},
        .checker = USUAL_SENDERS[0],
        .role_of = role_of,
        .property_prefixes = {PREFIX, 1},
        .targets_fallbacks = true,
        .shares_calls_evenly = true,
        .depth = 100,
        .spares_deployments = true,
        .max_time_delay = 604800,
        .max_block_delay = 60480,
        .pacing = PACING_TOGETHER,
        .max_value = {{0x6bc75e2d63100000, 5}}, // 100 ether
        .payment = PAYMENT_FREE,
        .gas_limit = 12500000,
        .check_gas_limit = 12500000,
        .check_interval = 1,
        .has_revert_properties = true,
        .assertion_phrase = PHRASE_FIRST,
        .heeds_assertion_events = true,
        .cheats = {.assert_effect = ASSERT_SAYS_FAILED, .cost_no_gas = true},
        .call_limit = 50000,
    };
}

static bool set_mode(Rules *rules, const char *mode) {
    if (string_equal(mode, "property")) {
        rules->checks_properties = true;
    } else if (string_equal(mode, "assertion") || string_equal(mode, "verification")) {
        rules->failing_panics = PANIC_BIT(PANIC_ASSERT);
    } else if (string_equal(mode, "overflow")) {
        rules->failing_panics = PANIC_BIT(PANIC_OVERFLOW);
        rules->judges_all_contracts = true;
    } else if (string_equal(mode, "foundry") || string_equal(mode, "dapptest")) {
        rules->role_of = role_in_foundry_mode;
        rules->fails_on_fault = rules->depth > 1;
        rules->targets_readers = true;
        rules->function_filter = (Strings){0};
    } else {
        rules->optimises = string_equal(mode, "optimization");
        rules->only_explores = string_equal(mode, "exploration");
        return rules->optimises || rules->only_explores;
    }
    return true;
}

static void read_mode(Config *config, Rules *rules) {
    const char *mode = config_string(config, "testMode"), *chosen = config->project->request.mode;
    bool asserts = config_flag(config, "checkAsserts", false), explores = config_flag(config, "benchmarkMode", false);
    if (chosen) {
        if (!set_mode(rules, chosen)) config_fail(config, "there is no mode called %s: choose " ECHIDNA_MODES, chosen);
    } else if (mode) {
        if (!set_mode(rules, mode)) config_reject(config, "testMode", ECHIDNA_MODES);
    } else {
        // Retired keys. The first added assertions to the properties.
        set_mode(rules, explores && !asserts ? "exploration" : "property");
        if (asserts) set_mode(rules, "assertion");
    }
}

static Strings build_options(Config *config) {
    Strings options = {0};
    config_strings(config, "cryticArgs", &options);
    return options;
}

// A library that --compile-libraries places need not be among what was built.
static bool is_unused_library(Config *config, const char *name) {
    FOR_EACH (contract, &config->project->contracts)
        if (string_equal((*contract)->name, name)) return false;
    Strings options = build_options(config);
    FOR_EACH (option, &options)
        if (strstr(*option, arena_printf(config->arena, "(%s,", name))) return true;
    return false;
}

static void read_placed(Config *config, const char *key, bool is_code) {
    const json_t *list = config_list(config, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *pair = json_array_get(list, i);
        const char *what = json_string_value(json_array_get(pair, 1));
        Deployment deployment = {.contract = is_code ? NULL : what, .takes_zeros = true};
        if (!what || (is_code && !bytes_from_hex(config->arena, &deployment.creation, what))) {
            config_reject(config, key, is_code ? "a list of [address, hexadecimal code]" : "a list of [address, name]");
            return;
        }
        deployment.address = config_as_address(config, key, json_array_get(pair, 0));
        if (is_code)
            vector_push(&config->deployments, deployment);
        else if (!is_unused_library(config, what))
            config_place(config, deployment);
    }
}

static void read_set_up(Config *config, Rules *rules, const Contract *harness) {
    config_address(config, "deployer", &rules->actors.deployer);
    rules->set_up_sender = rules->actors.deployer;
    config_word(config, "initialBalance", &rules->funds);
    config_word(config, "balanceAddr", &rules->funds);
    config_u32(config, "codeSize", &rules->code_limit);
    read_placed(config, "deployContracts", false);
    read_placed(config, "deployBytecodes", true);
    Deployment own = {
        .address = ADDRESS(0x00a329c0, 0x648769a73afac7f9, 0x381e08fb43dbea72), .is_target = true, .is_harness = true};
    config_address(config, "contractAddr", &own.address);
    config_word(config, "balanceContract", &own.value);
    if (harness) {
        own.contract = harness->unique_name;
        own.has_set_up = contract_is_test(harness);
        vector_push(&config->deployments, own);
    }
    config_finish_set_up(config, rules);
    if (config_string(config, "initialize")) config_unsupported(config, "initialize");
}

static void read_calls(Config *config, Rules *rules) {
    config_senders(config, "sender", rules);
    config_address(config, "psender", &rules->checker);
    config_word(config, "maxValue", &rules->max_value);
    config_u64(config, "testMaxGas", &rules->gas_limit);
    config_u64(config, "propMaxGas", &rules->check_gas_limit);
    config_u64(config, "maxGasprice", &rules->gas_price);
    config_u32(config, "maxTimeDelay", &rules->max_time_delay);
    config_u32(config, "maxBlockDelay", &rules->max_block_delay);
    config_depth(config, "seqLen", rules);
    rules->targets_all_contracts = config_flag(config, "allContracts", config_flag(config, "multi-abi", false));
    rules->targets_readers = !config_flag(config, "excludeViewPure", false);
    config_strings(config, "filterFunctions", &rules->function_filter);
    rules->filter_excludes = config_flag(config, "filterBlacklist", true);
    if (!rules->filter_excludes && !rules->function_filter.count)
        config_reject(config, "filterFunctions", "a list of at least one function if filterBlacklist is false");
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

void echidna_read_build(Config *config, CompilerOptions *options) {
    build_options_read_crytic(config, options, build_options(config));
    build_options_read_solc(config, options, config_string(config, "solcArgs") ?: "");
}

void echidna_read(Config *config, Rules *rules, const Contract *harness) {
    *rules = defaults();
    const char *prefix = config_string(config, "prefix");
    if (prefix) rules->property_prefixes.items = arena_copy(config->arena, (const void *)&prefix, sizeof prefix);
    rules->optimisation_prefixes = rules->property_prefixes;
    rules->fails_on_destruction = config_flag(config, "testDestruction", false);
    config_u64(config, "testLimit", &rules->call_limit);
    config_u32(config, "timeout", &rules->timeout);
    read_calls(config, rules);
    read_mode(config, rules);
    read_chain(config, &rules->chain);
    read_set_up(config, rules, harness);
    build_options_check(config, echidna_read_build);
    config_report_unknown(config, (Strings){HARMLESS, COUNT_OF(HARMLESS)});
}

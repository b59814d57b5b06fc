#include "config/foundry_settings.h"

#include "config/chain_names.h"

static const Address CALLER = ADDRESS(0x1804c8AB, 0x1F12E6bbf3894d40, 0x83f33e07309d1f38);

// Keeps the first fault, so that the settings can be read one after another.
typedef struct SettingsReader {
    Arena *arena;
    const json_t *settings;
    VECTOR(const char *) unsupported;
    Error *error;
    bool failed;
} SettingsReader;

// Null if the setting is absent.
static const json_t *value_of(const SettingsReader *reader, const char *key) {
    const json_t *value = json_at(reader->settings, key);
    return json_is_null(value) ? NULL : value;
}

static void reject(SettingsReader *reader, const char *key, const char *expected) {
    if (!reader->failed) error_format(reader->error, "%s is not %s", key, expected);
    reader->failed = true;
}

// forge writes large numbers as strings, and the largest as "max".
static Word word_setting(SettingsReader *reader, const char *key, Word otherwise) {
    const json_t *value = value_of(reader, key);
    if (!value) return otherwise;
    if (json_is_number(value) && json_number_value(value) >= 0)
        return word_of(json_number_value(value) < 0x1p64 ? (uint64_t)json_number_value(value) : UINT64_MAX);
    if (json_is_string(value) && string_equal(json_string_value(value), "max")) return word_of(UINT64_MAX);
    if (!json_is_string(value) || !word_parse(&otherwise, json_string_value(value))) reject(reader, key, "a number");
    return otherwise;
}

static uint64_t number_setting(SettingsReader *reader, const char *key, uint64_t otherwise, uint64_t most) {
    return MIN(word_clamp(word_setting(reader, key, word_of(otherwise))), most);
}

static bool flag_setting(SettingsReader *reader, const char *key, bool otherwise) {
    const json_t *value = value_of(reader, key);
    if (value && !json_is_boolean(value)) reject(reader, key, "true or false");
    return value ? json_is_true(value) : otherwise;
}

static void cannot_follow(SettingsReader *reader, const char *key) {
    vector_push(&reader->unsupported, arena_printf(reader->arena, "assay cannot follow Foundry's setting %s", key));
}

// forge gives the name of a chain that it knows in place of its number.
static uint64_t read_chain_id(SettingsReader *reader) {
    const char *name = json_string_at(reader->settings, "chain_id");
    if (!name) return number_setting(reader, "chain_id", 31337, UINT64_MAX);
    uint64_t id = chain_called(reader->arena, name).id;
    if (id) return id;
    cannot_follow(reader, arena_printf(reader->arena, "chain_id, since it does not know the number of %s", name));
    return 0;
}

static void read_fork(SettingsReader *reader, Rules *rules) {
    const char *key = value_of(reader, "hardfork") ? "hardfork" : "evm_version";
    const char *name = json_string_at(reader->settings, key);
    rules->fork = FORK_OSAKA;
    if (name && !fork_parse(&rules->fork, name))
        cannot_follow(reader, arena_printf(reader->arena, "%s = \"%s\"", key, name));
}

static void read_chain(SettingsReader *reader, Rules *rules) {
    read_fork(reader, rules);
    rules->gas_limit = rules->check_gas_limit = number_setting(reader, "gas_limit", 1 << 30, INT64_MAX);
    rules->chain.block = number_setting(reader, "fork_block_number", 0, UINT64_MAX);
    rules->code_limit = (uint32_t)number_setting(reader, "code_size_limit", 0, UINT32_MAX);
    rules->memory_limit = (uint32_t)number_setting(reader, "memory_limit", 0, UINT32_MAX);
    Block *block = &rules->block;
    block->number = word_setting(reader, "block_number", word_of(1));
    block->timestamp = word_setting(reader, "block_timestamp", word_of(1));
    block->randomness =
        word_setting(reader, rules->fork < FORK_PARIS ? "block_difficulty" : "block_prevrandao", word_of(0));
    block->coinbase = word_setting(reader, "block_coinbase", word_of(0));
    block->base_fee = word_setting(reader, "block_base_fee_per_gas", word_of(0));
    block->blob_base_fee = word_of(1);
    block->gas_price = word_setting(reader, "gas_price", word_of(0));
    block->gas_limit = number_setting(reader, "block_gas_limit", rules->gas_limit, UINT64_MAX);
    block->chain_id = read_chain_id(reader);

    static const char *const switches[] = {"enable_tx_gas_limit", "celo"};
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (flag_setting(reader, switches[i], false)) cannot_follow(reader, switches[i]);
    if (json_string_at(reader->settings, "unreadable"))
        cannot_follow(reader, json_string_at(reader->settings, "unreadable"));
    if (value_of(reader, "network") && !string_equal(json_string_at(reader->settings, "network") ?: "", "ethereum"))
        cannot_follow(reader, "network");
}

// forge draws a delay from below its limit.
static uint32_t delay_setting(SettingsReader *reader, const char *key) {
    return (uint32_t)MAX(number_setting(reader, key, 0, UINT32_MAX), 1) - 1;
}

static void read_invariants(SettingsReader *reader, Rules *rules) {
    uint64_t runs = number_setting(reader, "invariant.runs", 256, UINT32_MAX);
    rules->timeout = (uint32_t)number_setting(reader, "invariant.timeout", 0, UINT32_MAX);
    // A timeout takes the place of the runs. With neither, only the first state is checked.
    rules->depth = runs || rules->timeout ? (uint32_t)number_setting(reader, "invariant.depth", 500, UINT32_MAX) : 0;
    rules->call_limit = rules->timeout ? 0 : MAX(runs * rules->depth, 1);
    rules->reject_limit = number_setting(reader, "invariant.max_assume_rejects", 65536, UINT32_MAX);
    rules->max_time_delay = delay_setting(reader, "invariant.max_time_delay");
    rules->max_block_delay = delay_setting(reader, "invariant.max_block_delay");
    rules->check_interval = (uint32_t)number_setting(reader, "invariant.check_interval", 1, UINT32_MAX);
    if (!rules->check_interval) rules->check_interval = UINT32_MAX;
    // From 1.8, forge sends ether with some of its calls to payable handlers.
    if (number_setting(reader, "invariant.payable_value_weight", 0, UINT32_MAX)) rules->max_value = WORD_MAX;
    rules->fails_on_revert = flag_setting(reader, "invariant.fail_on_revert", false);
    rules->overrides_calls = flag_setting(reader, "invariant.call_override", false);
}

static void read_tests(SettingsReader *reader, Rules *rules) {
    rules->is_stateless = rules->targets_readers = true;
    rules->depth = rules->check_interval = 1;
    rules->call_limit = MAX(number_setting(reader, "fuzz.runs", 256, UINT32_MAX), 1);
    rules->reject_limit = number_setting(reader, "fuzz.max_test_rejects", 0, UINT32_MAX) ?: 65536;
    rules->excuses_callees = !flag_setting(reader, "fuzz.fail_on_revert", true);
    rules->senders = (Addresses){rules->funded.items, 1};
}

bool foundry_settings_read(Arena *arena, Rules *rules, const json_t *settings, Version forge, bool is_stateless,
                           Error *error) {
    SettingsReader reader = {.arena = arena, .settings = settings, .error = error};
    Address sender = word_setting(&reader, "sender", CALLER);
    *rules = (Rules){
        .tool = "Foundry",
        .actors = actors_of_suite(sender),
        .has_fixed_hashes = true,
        .deployer_nonce = 1,
        .set_up_sender = CALLER,
        .funded = {arena_copy(arena, (Address[]){sender, CALLER}, 2 * sizeof(Address)), 2},
        .has_create2_factory = true,
        .has_every_library = true, // a cheatcode can deploy any contract of the project
        .asks_harness = true,
        .needs_targets = true,
        .checker = CALLER,
        .shares_calls_evenly = true,
        .payment = PAYMENT_BY_ANYONE,
        .needs_valid_text = true,
        .checks_properties = true,
        .optimises = true,
        .ignores_returns = true,
        .failing_panics = PANIC_BIT(PANIC_ASSERT),
        .judges_all_contracts = true,
        .assertion_phrase = PHRASE_ANYWHERE,
        .heeds_failure_flag = true,
        .cheats = {.have_own_error = true, .outlast_reverts = true, .pranks_persist = true},
    };
    rules->funds = word_setting(&reader, "initial_balance", word_mask(96));
    rules->asks_if_failed = flag_setting(&reader, "legacy_assertions", false);
    if (!flag_setting(&reader, "assertions_revert", true)) rules->cheats.assert_effect = ASSERT_SETS_FLAG;
    rules->cheats.expects_own_reverts = flag_setting(&reader, "allow_internal_expect_revert", false);
    rules->cheats.isolates_calls = flag_setting(&reader, "isolate", false);
    rules->cheats.always_uses_factory = flag_setting(&reader, "always_use_create_2_factory", false);
    rules->cheats.seed = word_setting(&reader, "fuzz.seed", word_of(0));
    rules->bounds_enums = !forge || forge >= VERSION(1, 8, 0);
    read_chain(&reader, rules);
    (is_stateless ? read_tests : read_invariants)(&reader, rules);

    size_t count = reader.unsupported.count;
    rules->unsupported =
        (Strings){arena_copy(arena, (const void *)reader.unsupported.items, count * sizeof(char *)), count};
    vector_free(&reader.unsupported);
    return !reader.failed;
}

#include "project/forge.h"

#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/vector.h"
#include "project/environment.h"

// Where the project may have installed forge from npm. The package's own launcher drops the exit status.
static const char *find_in_node_modules(Arena *arena, const char *folder) {
    const char *scope = path_join(arena, folder, "node_modules/@foundry-rs");
    Strings packages = file_list(arena, scope);
    FOR_EACH (package, &packages) {
        const char *path = arena_printf(arena, "%s/%s/bin/forge", scope, *package);
        if (string_starts_with(*package, "forge-") && file_exists(path)) return path;
    }
    return NULL;
}

bool forge_find(Arena *arena, Forge *forge, const char *root, Error *error) {
    const char *path = process_find(arena, "forge"), *home = getenv("HOME");
    if (!path) path = find_in_node_modules(arena, root);
    if (!path && home) path = path_join(arena, home, ".foundry/bin/forge");
    if (!path || !file_exists(path))
        return FAIL(
            error,
            "%s is a Foundry project, but forge is not in PATH: install Foundry, or give one .sol file without tests",
            root);
    *forge =
        (Forge){.program = path_join(arena, path_absolute(arena, path_folder(arena, path)), "forge"), .root = root};
    return true;
}

const char *forge_profile(const ProjectRequest *request) {
    const char *profile = request->profile ? request->profile : getenv("FOUNDRY_PROFILE");
    return profile && *profile ? profile : "default";
}

static bool starts_in_any_case(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool configures_forge(const char *name) {
    return starts_in_any_case(name, "FOUNDRY_") || starts_in_any_case(name, "DAPP_");
}

void forge_take_settings(Arena *arena, Forge *forge, const Project *project) {
    VECTOR(const char *) settings = {0};
    for (char **setting = environ; *setting; setting++)
        if (configures_forge(*setting)) vector_push(&settings, *setting);
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)project->variables, name, value) {
        if (configures_forge(name))
            vector_push(&settings, arena_printf(arena, "%s=%s", name, json_string_value(value)));
    }
    forge->settings = (Strings){
        arena_copy(arena, (const void *)settings.items, settings.count * sizeof *settings.items), settings.count};
    forge->profile = forge_profile(&project->request);
    vector_free(&settings);
}

const char *forge_setting(const Forge *forge, const char *name) {
    FOR_EACH (setting, &forge->settings)
        if (string_starts_with(*setting, name) && (*setting)[strlen(name)] == '=') return *setting + strlen(name) + 1;
    return NULL;
}

// To leave a name out costs only a needless build.
bool forge_setting_affects_build(const char *name) {
    static const char *const others[] = {"fuzz",
                                         "invariant",
                                         "fmt",
                                         "lint",
                                         "doc",
                                         "rpc_",
                                         "eth_rpc",
                                         "etherscan",
                                         "match_",
                                         "no_match_",
                                         "block_",
                                         "gas_",
                                         "chain_id",
                                         "sender",
                                         "tx_origin",
                                         "initial_balance",
                                         "fork_block",
                                         "ffi",
                                         "fs_permissions",
                                         "isolate",
                                         "verbosity",
                                         "labels",
                                         "profile",
                                         "assertions_revert",
                                         "allow_internal"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_in_any_case(name, others[i])) return false;
    return true;
}

// The forge's settings, with these in place of their namesakes.
static const char *const *environment_with(Arena *arena, const Forge *forge, const char *const *overrides) {
    size_t count = 0;
    while (overrides[count]) count++;
    const char **all = ARENA_ARRAY(arena, const char *, count + forge->settings.count + 1);
    memcpy((void *)all, (const void *)overrides, count * sizeof *all);
    FOR_EACH (setting, &forge->settings)
        if (!process_is_overridden(*setting, overrides)) all[count++] = *setting;
    return all;
}

// Settings that assay does not follow, each with the value that it acts on, as JSON.
static const struct {
    const char *key, *assumed, *consequence;
} unfollowed[] = {
    {"isolate", "false", "a test's calls are not transactions of their own"},
    {"ffi", "false", "ffi stays off"},
    {"assertions_revert", "true", "a failed assertion reverts"},
    {"legacy_assertions", "false", "failed() is not called"},
    {"always_use_create_2_factory", "false", "a contract creates its own children"},
    {"code_size_limit", "null", "code may be of any size"},
    {"gas_price", "0", "the gas price is not set"},
    {"block_base_fee_per_gas", "0", "the base fee is not set"},
    {"block_difficulty", "0", "the difficulty is not set"},
    {"block_gas_limit", "null", "the block's gas limit is not set"},
    {"block_coinbase", "\"0x0000000000000000000000000000000000000000\"", "the coinbase is not set"},
    {"block_prevrandao", "\"0x0000000000000000000000000000000000000000000000000000000000000000\"",
     "prevrandao is not set"},
    {"tx_origin", "\"0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38\"", "the origin is the sender"},
    {"match_test", "null", "tests are not filtered"},
    {"no_match_test", "null", "tests are not filtered"},
    {"match_contract", "null", "choose with --contract"},
    {"no_match_contract", "null", "choose with --contract"},
    {"match_path", "null", "choose with --contract"},
    {"no_match_path", "null", "choose with --contract"},
    {"invariant.call_override", "false", "calls are not replaced by reentrant ones"},
    {"invariant.check_interval", "1", "invariants are checked after every call"},
    {"fuzz.fail_on_revert", "true", "a test that reverts fails"},
};

Strings forge_ignored(Arena *arena, const json_t *config) {
    const char **lines = ARENA_ARRAY(arena, const char *, COUNT_OF(unfollowed) + 1);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(unfollowed); i++) {
        const json_t *value = json_at(config, unfollowed[i].key);
        json_t *assumed = json_loads(unfollowed[i].assumed, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
        if (value && !json_is_null(value) && !json_equal(value, assumed))
            lines[count++] = arena_printf(arena, "%s is ignored: %s", unfollowed[i].key, unfollowed[i].consequence);
        json_decref(assumed);
    }
    const json_t *runs = json_at(config, "invariant.runs");
    if (json_is_number(runs) && json_number_value(runs) == 0)
        lines[count++] = "invariant.runs = 0 is ignored: more than the first state is checked";
    return (Strings){lines, count};
}

json_t *forge_config(Arena *arena, const Forge *forge, Version compiler, Error *error) {
    // The compiler bounds evm_version. Null ends the list one setting early.
    const char *solc = compiler ? arena_printf(arena, "FOUNDRY_SOLC=%s", version_text(compiler).text) : NULL;
    const char *profile = arena_printf(arena, "FOUNDRY_PROFILE=%s", forge->profile);
    Command command = {.arguments = ARGUMENTS(forge->program, "config", "--json", "--root", forge->root),
                       .environment = environment_with(arena, forge, ARGUMENTS("NO_COLOR=1", profile, solc)),
                       .folder = forge->root};
    ProcessResult result = {0};
    bool ran = process_run(&result, &command, error) &&
               (!result.status || FAIL(error, "forge cannot read the configuration:\n%s", text_string(&result.errors)));
    // forge only warns of this, and goes on with the default profile.
    bool lacks_profile =
        strstr(text_string(&result.errors), arena_printf(arena, "`%s` does not exist", forge->profile));
    const char *output = text_finish(&result.output, arena);
    process_result_free(&result);
    if (!ran) {
        environment_mask(forge->root, error);
        return NULL;
    }
    // Some of its integers do not fit Jansson's, which are signed.
    json_t *all = json_loads(output, JSON_DECODE_INT_AS_REAL, NULL);
    if (!all) {
        error_format(error, "forge config did not answer in JSON for %s", forge->root);
        return NULL;
    }
    if (lacks_profile) json_object_set_new(all, "unknown_profile", json_string(forge->profile));
    return all;
}

// Leaves the word as it is if the setting is absent. forge writes large numbers as strings, and the largest as "max".
static bool read_word(Word *word, const json_t *config, const char *key, Error *error) {
    const json_t *value = json_at(config, key);
    if (!value || json_is_null(value)) return true;
    if (json_is_number(value) && json_number_value(value) >= 0) {
        *word = word_of(json_number_value(value) < 0x1p64 ? (uint64_t)json_number_value(value) : UINT64_MAX);
        return true;
    }
    if (json_is_string(value) && string_equal(json_string_value(value), "max")) {
        *word = word_of(UINT64_MAX);
        return true;
    }
    return (json_is_string(value) && word_parse(word, json_string_value(value))) ||
           FAIL(error, "%s is not a number", key);
}

// The same, for narrower numbers, which stop at their largest value.
static bool read_u64(uint64_t *number, const json_t *config, const char *key, Error *error) {
    Word word = word_of(*number);
    if (!read_word(&word, config, key, error)) return false;
    *number = word_clamp(word);
    return true;
}

static bool read_u32(uint32_t *number, const json_t *config, const char *key, Error *error) {
    uint64_t wide = *number;
    if (!read_u64(&wide, config, key, error)) return false;
    *number = (uint32_t)MIN(wide, UINT32_MAX);
    return true;
}

// forge prints the name of a chain that it knows in place of its number.
static bool read_chain(uint64_t *id, const json_t *config, Error *error) {
    static const struct {
        const char *name;
        uint64_t id;
    } chains[] = {
        {"mainnet", 1},
        {"goerli", 5},
        {"optimism", 10},
        {"bsc", 56},
        {"xdai", 100},
        {"unichain", 130},
        {"polygon", 137},
        {"sonic", 146},
        {"fantom", 250},
        {"zksync", 324},
        {"dev", 1337},
        {"mantle", 5000},
        {"base", 8453},
        {"holesky", 17000},
        {"anvil-hardhat", 31337},
        {"arbitrum", 42161},
        {"celo", 42220},
        {"avalanche", 43114},
        {"linea", 59144},
        {"berachain", 80094},
        {"blast", 81457},
        {"base-sepolia", 84532},
        {"arbitrum-sepolia", 421614},
        {"scroll", 534352},
        {"hoodi", 560048},
        {"sepolia", 11155111},
        {"optimism-sepolia", 11155420},
    };
    const char *name = json_string_at(config, "chain_id");
    if (!name) return read_u64(id, config, "chain_id", error);
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        if (!string_equal(name, chains[i].name)) continue;
        *id = chains[i].id;
        return true;
    }
    log_warning("assay does not know the number of the chain %s, and runs with chain id %" PRIu64, name, *id);
    return true;
}

// Code for an older fork runs under the oldest that assay has.
static Fork fork_named(const char *name) {
    static const char *const older[] = {
        "homestead", "tangerineWhistle", "spuriousDragon", "byzantium", "constantinople", "petersburg",
        "istanbul",  "berlin",           "london",         "paris",     "shanghai",       "cancun"};
    for (size_t i = 0; i < COUNT_OF(older); i++)
        if (strcasecmp(name, older[i]) == 0) return FORK_CANCUN;
    if (string_equal(name, "prague")) return FORK_PRAGUE;
    if (!string_equal(name, "osaka")) log_warning("assay does not know evm_version %s, and runs under Osaka", name);
    return FORK_OSAKA;
}

bool forge_apply(Settings *settings, const json_t *config, Error *error) {
    const char *fork = json_string_at(config, "evm_version");
    if (fork) settings->fork = fork_named(fork);
    const json_t *strict = json_at(config, "invariant.fail_on_revert");
    if (strict && !json_is_boolean(strict)) return FAIL(error, "invariant.fail_on_revert is not true or false");
    if (strict) settings->fail_on_revert = json_is_true(strict);
    settings->expects_own_reverts |= json_is_true(json_at(config, "allow_internal_expect_revert"));
    bool read = read_word(&settings->deployer, config, "sender", error) &&
                read_word(&settings->suite_balance, config, "initial_balance", error) &&
                read_chain(&settings->chain_id, config, error) &&
                read_u64(&settings->block_number, config, "block_number", error) &&
                read_u64(&settings->chain.block, config, "fork_block_number", error) &&
                read_u64(&settings->timestamp, config, "block_timestamp", error) &&
                read_u64(&settings->gas_limit, config, "gas_limit", error) &&
                read_u32(&settings->depth, config, "invariant.depth", error) &&
                read_u64(&settings->runs, config, "invariant.runs", error) &&
                read_u64(&settings->fuzz_runs, config, "fuzz.runs", error) &&
                read_u32(&settings->timeout, config, "invariant.timeout", error) &&
                read_u32(&settings->max_time_delay, config, "invariant.max_time_delay", error) &&
                read_u32(&settings->max_block_delay, config, "invariant.max_block_delay", error);
    settings->gas_limit = MIN(settings->gas_limit, (uint64_t)INT64_MAX);
    return read;
}

static void show_progress(const char *line) {
    if (string_starts_with(line, "Compiling ") || string_starts_with(line, "Installing ") ||
        (string_starts_with(line, "Solc ") && strstr(line, " finished in ")))
        log_progress("forge: %s", line);
}

bool forge_build(Arena *arena, const Forge *forge, const char *folder, const char *only, Error *error) {
    // forge prefers variables to its own options. Null ends the list one setting early.
    const char *compiler = forge->solc ? arena_printf(arena, "FOUNDRY_SOLC=%s", forge->solc) : NULL;
    // `force` would also delete the project's saved failures, and dynamic linking rewrites `new` in tests.
    const char *const *overrides = ARGUMENTS(
        "NO_COLOR=1", "FOUNDRY_CACHE=true", "FOUNDRY_FORCE=false", "FOUNDRY_SIZES=false",
        "FOUNDRY_DYNAMIC_TEST_LINKING=false", "FOUNDRY_LINT_LINT_ON_BUILD=false", "FOUNDRY_BUILD_INFO=false",
        arena_printf(arena, "FOUNDRY_PROFILE=%s", forge->profile), arena_printf(arena, "FOUNDRY_OUT=%s/out", folder),
        arena_printf(arena, "FOUNDRY_CACHE_PATH=%s/cache", folder),
        arena_printf(arena, "FOUNDRY_BUILD_INFO_PATH=%s/out/build-info", folder), only ? "FOUNDRY_SKIP=[]" : compiler,
        only ? compiler : NULL);
    Command command = {
        .arguments = ARGUMENTS(forge->program, "build", "--root", forge->root, "--ast", "--extra-output",
                               "storageLayout", "--", only),
        .environment = environment_with(arena, forge, overrides),
        .folder = forge->root,
        .activity = "building",
        .on_line = show_progress,
    };
    if (process_output(arena, &command, error)) return true;
    environment_mask(forge->root, error);
    const char *message = error_message(error);
    if (!forge->solc && (strstr(message, "no compiler versions") || strstr(message, "missing solc") ||
                         strstr(message, "error sending request")))
        text_add(&error->text, "\nWith --solc VERSION, assay installs a compiler for forge.");
    return FAIL_WITHIN(error, "cannot build %s", forge->root);
}

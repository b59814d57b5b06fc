#include "project/settings.h"

enum { ASSERTIONS = 1 << 1 }; // panic_bit(0x01)

static const char *const PLAIN_PREFIXES[] = {"echidna_", "property_", "invariant"};
static const char *const FOUNDRY_PREFIXES[] = {"invariant", "statefulFuzz"};

Settings settings_default(Dialect dialect) {
    static const Settings defaults[] = {
        [DIALECT_NONE] = {.dialect = DIALECT_NONE,
                          .fork = FORK_OSAKA,
                          .chain_id = 1,
                          .block_number = 20000000,
                          .timestamp = 1750000000,
                          .gas_limit = 1 << 24,
                          .deployer = ADDRESS(0, 0, 0x30000),
                          .depth = 128,
                          .sends_value = true,
                          .property_prefixes = {PLAIN_PREFIXES, COUNT_OF(PLAIN_PREFIXES)},
                          .checks_properties = true,
                          .failing_panics = ASSERTIONS,
                          .max_time_delay = 365 * 24 * 60 * 60,
                          .max_block_delay = 2628000},
        [DIALECT_FOUNDRY] = {.dialect = DIALECT_FOUNDRY,
                             .fork = FORK_OSAKA,
                             .chain_id = 31337,
                             .block_number = 1,
                             .timestamp = 1,
                             .gas_limit = 1 << 30,
                             .deployer = ADDRESS(0x1804c8AB, 0x1F12E6bbf3894d40, 0x83f33e07309d1f38),
                             .suite_balance = {{UINT64_MAX, UINT32_MAX}},
                             .depth = 500,
                             .runs = 256,
                             .property_prefixes = {FOUNDRY_PREFIXES, COUNT_OF(FOUNDRY_PREFIXES)},
                             .checks_properties = true,
                             .optimises = true,
                             .failing_panics = ASSERTIONS,
                             .fuzz_runs = 256},
    };
    return defaults[dialect];
}

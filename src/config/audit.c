#include "config/audit.h"

#include "evm/keccak.h"

static const char *const PREFIXES[] = {"echidna_", "property_", "invariant"};

static Role role_of(const Rules *rules, const Contract *contract UNUSED, const AbiFunction *function) {
    if (!has_prefix_among(rules->property_prefixes, function->name)) return ROLE_TARGET;
    if (is_shaped_as_check(function, ABI_BOOL)) return ROLE_PROPERTY;
    // `invariant` is also a fair name for an ordinary function.
    if (string_starts_with(function->name, "invariant"))
        return function->inputs->count || function->outputs->count ? ROLE_TARGET : ROLE_PROPERTY;
    if (is_shaped_as_check(function, ABI_INT)) return ROLE_OBJECTIVE;
    // One that returns nothing can only assert, and is called for that. `property_owner` is a fair name for a getter.
    bool is_getter = string_starts_with(function->name, "property_") && function->outputs->count &&
                     function->outputs->items->kind != ABI_BOOL;
    return function->outputs->count && !is_getter ? ROLE_MISSHAPEN : ROLE_TARGET;
}

Rules audit_rules(void) {
    enum { GWEI = 1000000000, GAS = 1 << 24 };
    return (Rules){
        .fork = FORK_OSAKA,
        // As on a real chain, none of these is zero.
        .block = {.number = word_of(20000000),
                  .timestamp = word_of(1750000000),
                  .randomness = keccak(bytes_of_string("randomness")),
                  .coinbase = ADDRESS(0xc014ba5e, 0, 0),
                  .base_fee = word_of(GWEI),
                  .blob_base_fee = word_of(1),
                  .gas_price = word_of(GWEI),
                  .gas_limit = GAS,
                  .chain_id = 1},
        .actors = KEYED_ACTORS,
        .checker = KEYED_ACTORS.deployer,
        .has_attacker = true,
        .has_stand_ins = true,
        .role_of = role_of,
        .property_prefixes = {PREFIXES, COUNT_OF(PREFIXES)},
        .targets_all_contracts = true,
        .targets_readers = true,
        .targets_fallbacks = true,
        .depth = 128,
        .max_time_delay = 365 * 24 * 60 * 60,
        .max_block_delay = 2628000,
        .waits_for_dates = true,
        .max_value = WORD_MAX,
        .payment = PAYMENT_BY_ANYONE,
        .gas_limit = GAS,
        .check_gas_limit = GAS,
        .checks_properties = true,
        .optimises = true,
        .checks_all_contracts = true,
        .checks_after_failure = true,
        .check_interval = 1,
        .has_revert_properties = true,
        .failing_panics = PANIC_BIT(PANIC_ASSERT),
        .judges_inner_calls = true,
        .judges_all_contracts = true,
        .assertion_phrase = PHRASE_FIRST,
        .heeds_assertion_events = true,
        .cheats.assert_effect = ASSERT_SAYS_FAILED,
    };
}

bool audit_finds_properties(const Contract *contract) {
    Rules rules = audit_rules();
    return rules_count_role(&rules, contract, ROLE_TARGET) < contract->abi.functions.count;
}

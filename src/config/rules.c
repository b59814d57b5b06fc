#include "config/rules.h"

#include "base/hash.h"

const Address USUAL_SENDERS[] = {ADDRESS(0, 0, 0x10000), ADDRESS(0, 0, 0x20000), ADDRESS(0, 0, 0x30000)};

bool has_prefix_among(Strings prefixes, const char *name) {
    FOR_EACH (prefix, &prefixes)
        if (string_starts_with(name, *prefix)) return true;
    return false;
}

bool is_shaped_as_check(const AbiFunction *function, AbiKind result) {
    return !function->inputs->count && function->outputs->count == 1 && function->outputs->items->kind == result;
}

size_t rules_count_role(const Rules *rules, const Contract *contract, Role role) {
    size_t count = 0;
    FOR_EACH (function, &contract->abi.functions) count += rules_role(rules, contract, function) == role;
    return count;
}

bool rules_have_harness(const Rules *rules, const Contract *contract) {
    FOR_EACH (deployment, &rules->deployments)
        if (deployment->is_harness && string_equal(deployment->contract, contract->unique_name)) return true;
    return false;
}

bool rules_must_revert(const Rules *rules, const AbiFunction *property) {
    if (!rules->has_revert_properties) return false;
    FOR_EACH (prefix, &rules->property_prefixes)
        if (string_starts_with(property->name, *prefix))
            return string_starts_with(property->name + strlen(*prefix), "revert_");
    return false;
}

bool rules_pass_filter(const Rules *rules, const Contract *contract, const AbiFunction *function) {
    size_t length = strlen(contract->name);
    bool is_listed = false;
    FOR_EACH (entry, &rules->function_filter)
        is_listed |= string_starts_with(*entry, contract->name) && (*entry)[length] == '.' &&
                     string_equal(*entry + length + 1, function->signature);
    return !rules->function_filter.count || is_listed != rules->filter_excludes;
}

void rules_fit_delays(const Rules *rules, uint32_t *seconds, uint32_t *blocks) {
    if (rules->waits_for_dates || !(*seconds || *blocks)) return;
    uint32_t least = rules->pacing != PACING_FREE;
    *blocks = MIN(MAX(*blocks, least), rules->max_block_delay);
    *seconds = MIN(MAX(*seconds, rules->pacing == PACING_SECOND_A_BLOCK ? *blocks : least), rules->max_time_delay);
    if (rules->pacing == PACING_SECOND_A_BLOCK) *blocks = MIN(*blocks, *seconds);
    if (*seconds < least || *blocks < least) *seconds = *blocks = 0;
}

Strings rules_list_failures(Arena *arena, const Rules *rules) {
    enum { LAST_PANIC = 0x51 };
    const struct {
        bool counts;
        const char *name;
    } others[] = {{rules->fails_on_revert, "a revert"},
                  {rules->fails_on_fault, "a fault"},
                  {rules->fails_on_destruction, "a self-destruct"},
                  {rules->asks_if_failed, "failed()"},
                  {rules->is_stateless && !rules->excuses_callees, "a callee's revert"}};
    const char **names = ARENA_ARRAY(arena, const char *, LAST_PANIC + 1 + COUNT_OF(others));
    size_t count = 0;
    for (unsigned code = 0; code <= LAST_PANIC; code++)
        if (rules->failing_panics & PANIC_BIT(code)) names[count++] = arena_printf(arena, "Panic(0x%02x)", code);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].counts) names[count++] = others[i].name;
    return (Strings){names, count};
}

static uint64_t mix_strings(uint64_t hash, Strings strings) {
    FOR_EACH (string, &strings) hash = hash_mix(hash, hash_string(*string));
    return hash_mix(hash, strings.count);
}

// Flags that a tool's name settles are left out. So is the depth, which members of a cluster may choose freely.
uint64_t rules_hash(const Rules *rules) {
    const uint64_t parts[] = {
        rules->tool ? hash_string(rules->tool) : 0,
        rules->fork,
        hash_bytes(&rules->block, sizeof rules->block),
        rules->code_limit,
        rules->memory_limit,
        word_hash(rules->actors.deployer),
        word_hash(rules->funds),
        word_hash(rules->checker),
        rules->targets_all_contracts,
        rules->targets_readers,
        rules->filter_excludes,
        rules->max_time_delay,
        rules->max_block_delay,
        word_hash(rules->max_value),
        rules->gas_limit,
        rules->check_gas_limit,
        rules->gas_price,
        rules->checks_properties,
        rules->check_interval,
        rules->failing_panics,
        rules->asks_if_failed,
        rules->fails_on_revert,
        rules->excuses_callees,
        rules->fails_on_destruction,
        rules->cheats.are_off + 2 * rules->overrides_calls,
        rules->cheats.assert_effect ^ (rules->cheats.permissions ? hash_string(rules->cheats.permissions) : 0),
        (rules->cheats.isolates_calls + 2 * rules->cheats.always_uses_factory) ^
            (word_is_zero(rules->cheats.seed) ? 0 : word_hash(rules->cheats.seed)),
    };
    uint64_t hash = hash_bytes(parts, sizeof parts);
    FOR_EACH (sender, &rules->senders) hash = hash_mix(hash, word_hash(*sender));
    return mix_strings(mix_strings(mix_strings(hash, rules->function_filter), rules->property_prefixes), rules->checks);
}

#include "sandbox/roles.h"

#include "base/vector.h"

// What follows the prefix that the name has, or null.
static const char *after_prefix(Strings prefixes, const char *name) {
    FOR_EACH (prefix, &prefixes)
        if (string_starts_with(name, *prefix)) return name + strlen(*prefix);
    return NULL;
}

static bool returns_only(const AbiFunction *function, AbiKind kind) {
    return function->outputs->count == 1 && function->outputs->items->kind == kind;
}

static Role foundry_role(const Settings *settings, const AbiFunction *function) {
    static const char *const fixtures[] = {"setUp", "afterInvariant", "fixture", "table", "beforeTestSetup"};
    if (after_prefix(settings->property_prefixes, function->name))
        return function->inputs->count           ? ROLE_MISSHAPEN
               : returns_only(function, ABI_INT) ? ROLE_OBJECTIVE
                                                 : ROLE_PROPERTY;
    if (string_starts_with(function->name, "test")) return function->inputs->count ? ROLE_FUZZ_TEST : ROLE_FIXTURE;
    return after_prefix((Strings){fixtures, COUNT_OF(fixtures)}, function->name) ? ROLE_FIXTURE : ROLE_TARGET;
}

Role role_of(const Settings *settings, const AbiFunction *function) {
    if (settings->dialect == DIALECT_FOUNDRY) return foundry_role(settings, function);
    bool takes_nothing = !function->inputs->count;
    if (settings->optimises && after_prefix(settings->optimisation_prefixes, function->name) && takes_nothing &&
        returns_only(function, ABI_INT))
        return ROLE_OBJECTIVE;
    if (!settings->checks_properties || !after_prefix(settings->property_prefixes, function->name)) return ROLE_TARGET;
    // Outside any tool's rules, `invariant` is also a fair name for an ordinary function.
    bool is_loose = settings->dialect == DIALECT_NONE && string_starts_with(function->name, "invariant");
    if (takes_nothing && (returns_only(function, ABI_BOOL) || (is_loose && !function->outputs->count)))
        return ROLE_PROPERTY;
    // Where assertions are checked too, such a function is often meant to be called for those.
    return is_loose || (settings->dialect != DIALECT_NONE && settings->failing_panics) ? ROLE_TARGET : ROLE_MISSHAPEN;
}

size_t role_count(const Settings *settings, const Contract *contract, Role role) {
    size_t count = 0;
    FOR_EACH (function, &contract->abi.functions) count += role_of(settings, function) == role;
    return count;
}

bool role_must_revert(const Settings *settings, const AbiFunction *function) {
    const char *rest = after_prefix(settings->property_prefixes, function->name);
    return settings->dialect != DIALECT_FOUNDRY && settings->dialect != DIALECT_MEDUSA && rest &&
           string_starts_with(rest, "revert_");
}

bool role_is_foundry_suite(const Contract *contract, Role role) {
    Settings settings = settings_default(DIALECT_FOUNDRY);
    bool is_test = abi_find_signature(contract->abi.functions, "setUp()") || contract_is_test(contract) ||
                   string_ends_with(contract->source_name, ".t.sol");
    size_t count = role_count(&settings, contract, role) +
                   (role == ROLE_PROPERTY ? role_count(&settings, contract, ROLE_OBJECTIVE) : 0);
    return contract->kind == CONTRACT_CONCRETE && is_test && count;
}

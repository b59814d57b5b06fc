#include "config/foundry.h"

#include <ctype.h>

#include "config/foundry_filter.h"
#include "config/foundry_settings.h"

static const char *const INVARIANT_PREFIXES[] = {"invariant", "statefulFuzz"};

static bool is_invariant(const AbiFunction *function) {
    return has_prefix_among((Strings){INVARIANT_PREFIXES, COUNT_OF(INVARIANT_PREFIXES)}, function->name);
}

bool foundry_runs(const AbiFunction *function) {
    return is_invariant(function) || string_starts_with(function->name, "test") ||
           string_starts_with(function->name, "table");
}

TestType foundry_test_type(const AbiFunction *function) {
    if (is_invariant(function)) return TEST_INVARIANT;
    if (string_starts_with(function->name, "table")) return TEST_TABLE;
    return function->inputs->count ? TEST_FUZZ : TEST_PLAIN;
}

static bool is_reserved(const AbiFunction *function) {
    static const char *const hooks[] = {"setUp", "afterInvariant", "beforeTestSetup"};
    return foundry_runs(function) || string_starts_with(function->name, "fixture") ||
           strings_contain((Strings){hooks, COUNT_OF(hooks)}, function->name);
}

static Role role_of(const Rules *rules, const Contract *contract, const AbiFunction *function) {
    if (!string_equal(contract->unique_name, rules->deployments.items->contract)) return ROLE_TARGET;
    if (!strings_contain(rules->checks, function->signature))
        return rules->is_stateless || is_reserved(function) ? ROLE_RESERVED : ROLE_TARGET;
    return rules->is_stateless ? ROLE_TEST : is_shaped_as_check(function, ABI_INT) ? ROLE_OBJECTIVE : ROLE_PROPERTY;
}

// Outside tests' own code, a name such as testnetMode is none.
static bool has_tests(const Contract *contract) {
    FOR_EACH (function, &contract->abi.functions) {
        const char *name = function->name;
        bool is_word = string_starts_with(name, "test") && islower((unsigned char)name[strlen("test")]);
        if (foundry_runs(function) && (contract->is_test_code || !(is_word || string_starts_with(name, "table"))))
            return true;
    }
    return false;
}

static bool has_fuzz_tests(const Contract *contract) {
    FOR_EACH (function, &contract->abi.functions)
        if (string_starts_with(function->name, "testFuzz")) return true;
    return false;
}

static bool is_marked(const Contract *contract) {
    return abi_find_signature(contract->abi.functions, "setUp()") || string_ends_with(contract->source_name, ".t.sol");
}

bool foundry_would_run(const Project *project, const Contract *contract) {
    return contract->kind == CONTRACT_CONCRETE && !contract->abi.constructor.inputs->count && has_tests(contract) &&
           (is_marked(contract) || contract_is_test(contract) ||
            (project->forge_config && (contract->is_test_code || has_fuzz_tests(contract))));
}

bool foundry_has_handlers(const Contract *contract) {
    // ds-test's failed() is not a view.
    FOR_EACH (function, &contract->abi.functions)
        if (function->mutability > ABI_VIEW && function->role == ABI_FUNCTION && !is_reserved(function) &&
            !string_equal(function->name, "failed"))
            return true;
    return false;
}

bool foundry_is_meant(const Contract *contract) {
    return has_tests(contract) &&
           (is_marked(contract) || (contract_is_test(contract) && !foundry_has_handlers(contract)));
}

// Checks that run in one campaign.
typedef struct Group {
    Rules rules;
    VECTOR(const char *) checks;
} Group;

typedef struct Grouping {
    Arena *arena;
    Suites *suites;
    const Project *project;
    const Contract *contract;
    VECTOR(Group) groups;
    size_t plain_tests;
    bool pools_limits; // a group gets the calls of all its checks together
} Grouping;

static void omit(Grouping *g, const AbiFunction *function, const char *why, bool is_chosen) {
    const char *what = arena_printf(g->arena, "%s.%s", g->contract->unique_name, function->signature);
    vector_push(&g->suites->omissions, (Omission){what, why, is_chosen});
}

static bool can_share(const Rules *a, const Rules *b) {
    return a->is_stateless == b->is_stateless && a->depth == b->depth && a->prepared.data == b->prepared.data &&
           !a->timeout == !b->timeout && a->unsupported.count == b->unsupported.count &&
           a->cheats.expects_own_reverts == b->cheats.expects_own_reverts && rules_hash(a) == rules_hash(b);
}

static bool have_same_limits(const Rules *a, const Rules *b) {
    return a->call_limit == b->call_limit && a->reject_limit == b->reject_limit && a->timeout == b->timeout;
}

static void join_group(Grouping *g, const AbiFunction *function, const Rules *rules) {
    FOR_EACH (group, &g->groups) {
        Rules *shared = &group->rules;
        if (!can_share(shared, rules) || !(g->pools_limits || have_same_limits(shared, rules))) continue;
        vector_push(&group->checks, function->signature);
        if (!g->pools_limits) return;
        // Each test has calls of its own, while every call serves all invariants.
        shared->call_limit =
            rules->is_stateless ? shared->call_limit + rules->call_limit : MAX(shared->call_limit, rules->call_limit);
        shared->reject_limit += rules->reject_limit;
        shared->timeout = MAX(shared->timeout, rules->timeout);
        return;
    }
    vector_push(&g->groups, (Group){.rules = *rules});
    vector_push(&vector_last(&g->groups)->checks, function->signature);
}

static const char *own_permissions(const Grouping *g, const json_t *settings) {
    json_t *permissions = json_at(settings, "fs_permissions");
    if (!json_is_array(permissions) || json_equal(permissions, json_at(g->project->forge_config, "fs_permissions")))
        return NULL;
    Text text = {0};
    json_print_new(&text, json_incref(permissions));
    return text_finish(&text, g->arena);
}

static bool add_check(Grouping *g, const AbiFunction *function, Error *error) {
    json_t *settings = foundry_settings_for(g->arena, g->project, g->contract, function, error);
    Rules rules;
    bool is_read = settings && (foundry_settings_read(g->arena, &rules, settings, g->project->forge_version,
                                                      !is_invariant(function), error) ||
                                FAIL_WITHIN(error, "the settings of %s.%s", g->contract->name, function->name));
    if (is_read) rules.cheats.permissions = own_permissions(g, settings);
    json_decref(settings);
    if (!is_read) return false;
    if (rules.is_stateless && abi_find_signature(g->contract->abi.functions, "beforeTestSetup(bytes4)"))
        rules.prepared = function->prefix;
    join_group(g, function, &rules);
    return true;
}

static bool add_function(Grouping *g, const AbiFunction *function, Error *error) {
    const char *key;
    if (!foundry_filter(g->arena, &key, g->project->forge_config, "test", function->signature, error)) return false;
    bool has_inputs = function->inputs->count;
    if (key)
        omit(g, function, arena_printf(g->arena, "%s in foundry.toml", key), true);
    else if (string_starts_with(function->name, "testFail"))
        omit(g, function, "forge no longer runs testFail; use vm.expectRevert", false);
    else if (is_invariant(function) && has_inputs)
        omit(g, function, "an invariant must take no arguments", false);
    else if (is_invariant(function) || foundry_test_type(function) == TEST_FUZZ)
        return add_check(g, function, error);
    else
        g->plain_tests++;
    return true;
}

static void add_suite(Grouping *g, const Group *group) {
    Arena *arena = g->arena;
    Suite suite = {g->contract, group->rules, .reason = "it has invariants"};
    Rules *rules = &suite.rules;
    if (rules->is_stateless) suite.reason = "they take arguments";
    rules->role_of = role_of;
    rules->chain.url = json_string_at(g->project->forge_config, "eth_rpc_url");
    rules->checks = (Strings){ARENA_COPY_ITEMS(arena, group->checks), group->checks.count};
    Deployment own = {g->contract->unique_name, .balance = rules->funds, .is_harness = true, .has_set_up = true};
    own.is_target = rules->is_stateless;
    rules->deployments.items = arena_copy(arena, &own, sizeof own);
    rules->deployments.count = 1;
    for (const Group *earlier = g->groups.items; earlier != group; earlier++)
        if (earlier->rules.is_stateless == rules->is_stateless) suite.variant = *group->checks.items;
    vector_push(&g->suites->list, suite);
}

static void finish_grouping(Grouping *g) {
    for (int is_stateless = 0; is_stateless < 2; is_stateless++)
        FOR_EACH (group, &g->groups)
            if (group->rules.is_stateless == is_stateless) add_suite(g, group);
    FOR_EACH (group, &g->groups) vector_free(&group->checks);
    vector_free(&g->groups);
}

bool foundry_add_suites(Arena *arena, Suites *suites, const Project *project, const Contract *contract, bool is_named,
                        Error *error) {
    Grouping g = {.arena = arena, .suites = suites, .project = project, .contract = contract, .pools_limits = true};
    const char *key = NULL;
    if (!is_named &&
        !foundry_filter_contract(arena, &key, project->forge_config, contract_path(contract), contract->name, error))
        return false;
    if (key) {
        vector_push(&suites->omissions,
                    (Omission){contract->unique_name, arena_printf(arena, "%s in foundry.toml", key), true});
        return true;
    }
    bool is_read = true;
    FOR_EACH (function, &contract->abi.functions)
        if (foundry_runs(function)) is_read = is_read && add_function(&g, function, error);
    finish_grouping(&g);
    if (g.plain_tests)
        vector_push(&suites->omissions, (Omission){arena_printf(arena, "%zu test%s of %s", g.plain_tests,
                                                                plural(g.plain_tests), contract->unique_name),
                                                   "nothing to fuzz; assay test runs such tests", true});

    return is_read;
}
bool foundry_add_tests(Arena *arena, Suites *suites, const Project *project, const Contract *contract,
                       AbiFunctions tests, Error *error) {
    Grouping g = {.arena = arena, .suites = suites, .project = project, .contract = contract};
    bool is_read = true;
    FOR_EACH (test, &tests) is_read = is_read && add_check(&g, test, error);
    finish_grouping(&g);
    return is_read;
}

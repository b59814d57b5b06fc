#include "config/harnesses.h"

#include <strings.h>

#include "base/file.h"
#include "config/discovery.h"
#include "config/foundry.h"

// How surely a configuration is for a contract.
typedef enum Claim {
    CLAIM_NONE,
    CLAIM_POSSIBLE, // it could be deployed, which is enough only if the user chose the configuration
    CLAIM_BESIDE,
    CLAIM_FORGE_SUITE,
    CLAIM_WRAPS,
    CLAIM_NAMESAKE, // it has no checks, so the file may be named for what its harness tests
    CLAIM_WRAPPED,  // a Foundry suite may wrap a harness, to run it under forge too
    CLAIM_ASSERTS,
    CLAIM_TEST_ASSERTS,
    // A contract with any of the rest is a harness, whatever other contracts have.
    CLAIM_CHECKS,
    CLAIM_OTHERS_TARGET,
    CLAIM_NAMED,
} Claim;

static const char *const REASONS[] = {
    [CLAIM_NONE] = "you named it",
    [CLAIM_POSSIBLE] = "nothing fits better",
    [CLAIM_BESIDE] = "they share a folder",
    [CLAIM_FORGE_SUITE] = "it is a suite with functions to call",
    [CLAIM_WRAPS] = "it creates the contracts that it calls",
    [CLAIM_NAMESAKE] = "that file names it",
    [CLAIM_WRAPPED] = "it has assertions, and only Foundry suites create it",
    [CLAIM_ASSERTS] = "it has assertions, and no other contract creates it",
    [CLAIM_TEST_ASSERTS] = "it has assertions, and no other contract creates it",
    [CLAIM_CHECKS] = "it has the properties",
    [CLAIM_OTHERS_TARGET] = "it is the target of Medusa's configuration",
    [CLAIM_NAMED] = "that file names it",
};

typedef struct Candidate {
    ConfigFile file;
    Rules rules;   // without a harness
    Claim *claims; // by contract index
    Claim needed;  // for a contract to be its harness
} Candidate;

typedef struct Matcher {
    Arena *arena;
    const Project *project;
    bool is_chosen; // the user asked for a configuration or a mode
    Candidate *items;
    size_t count;
    bool *is_named_target; // by contract index
} Matcher;

// Warns of unknown keys only if there is a harness, since otherwise the file may never be used.
static bool read_file(const Matcher *matcher, Rules *rules, const ConfigFile *file, const Contract *harness,
                      Error *error) {
    const Project *project = matcher->project;
    Arena *arena = matcher->arena;
    Config config = {.arena = arena, .project = project, .path = file->path, .error = error};
    if (!file->dialect->takes_mode && project->request.mode)
        return FAIL(error, "--mode is Echidna's, and %s is not", file->path);
    if (file->path) {
        config.document = memo_document(project->memo, file->path, file->dialect->parse, error);
        if (!config.document) return false;
        if (!json_is_object(config.document)) return FAIL(error, "%s must hold keys and their values", file->path);
    }
    file->dialect->read(&config, rules, harness);
    rules->file = file->path;
    rules->unsupported = (Strings){ARENA_COPY_ITEMS(arena, config.unsupported), config.unsupported.count};
    const char *lines = harness && !config.failed ? text_string(&config.warnings) : "";
    for (size_t length; *lines; lines += length + 1)
        memo_warn(project->memo, arena_substring(arena, lines, length = strcspn(lines, "\n")));
    config_free(&config);
    return !config.failed;
}

// The first harness that the configuration itself names, or null.
static const char *first_target(const Rules *rules) {
    FOR_EACH (deployment, &rules->deployments)
        if (deployment->is_harness) return deployment->contract;
    return NULL;
}

static bool is_target(const Matcher *matcher, const Rules *rules, const Contract *contract) {
    bool found = false;
    Error absent = {0};
    FOR_EACH (deployment, &rules->deployments)
        found |= deployment->is_harness && string_equal(deployment->contract, contract->name) &&
                 project_find(matcher->project, contract->name, &absent) == contract;
    error_free(&absent);
    return found;
}

// A suite of forge's does not become a harness through a prefix that forge uses too.
static bool has_checks(const Rules *rules, const Contract *contract) {
    bool is_forges = foundry_is_meant(contract);
    FOR_EACH (function, &contract->abi.functions) {
        Role role = rules_role(rules, contract, function);
        if ((role_is_check(role) || role == ROLE_MISSHAPEN) && !(is_forges && foundry_runs(function))) return true;
    }
    return false;
}

static bool has_assertions(const Contract *contract) {
    FOR_EACH (event, &contract->abi.events)
        if (string_equal(event->name, "AssertionFailed")) return true;
    if (contract_is_test(contract)) return true;
    Spans spans = source_map_spans(contract->runtime_map);
    FOR_EACH (span, &spans)
        if (span_is_assert(*span)) return true;
    return false;
}

// By a Foundry suite, or else by any other contract.
static bool is_created(const Project *project, const Contract *contract, bool by_suite) {
    FOR_EACH (other, &project->own)
        if (foundry_is_meant(*other) == by_suite && !contract_is_written_test(*other) &&
            contract_creates(*other, contract))
            return true;
    return false;
}

static bool creates_another(const Project *project, const Contract *contract, bool with_assertions) {
    FOR_EACH (other, &project->own)
        if (contract_creates(contract, *other) && (!with_assertions || has_assertions(*other))) return true;
    return false;
}

// Assertions can be anywhere, so for a mode that checks those, the shape of the code must tell.
static Claim claim_by_shape(const Matcher *matcher, const ConfigFile *file, const Contract *contract) {
    const Project *project = matcher->project;
    if (foundry_is_meant(contract)) return foundry_has_handlers(contract) ? CLAIM_FORGE_SUITE : CLAIM_NONE;
    if (contract->abi.functions.count && !is_created(project, contract, false)) {
        bool is_wrapped = is_created(project, contract, true);
        if (has_assertions(contract) && (!contract_is_test(contract) || foundry_has_handlers(contract)))
            return is_wrapped ? CLAIM_WRAPPED : contract->is_test_code ? CLAIM_TEST_ASSERTS : CLAIM_ASSERTS;
        if (!is_wrapped && contract->is_test_code && !contract_is_test(contract) &&
            creates_another(project, contract, true))
            return CLAIM_TEST_ASSERTS;
        if (!is_wrapped && creates_another(project, contract, false)) return CLAIM_WRAPS;
    }
    bool is_beside = file->folder && contract->source &&
                     string_equal(path_folder(matcher->arena, contract->source->absolute_path), file->folder);
    return is_beside ? CLAIM_BESIDE : CLAIM_POSSIBLE;
}

static Claim claim_on(const Matcher *matcher, const Candidate *candidate, const Contract *contract) {
    Arena *arena = matcher->arena;
    const ConfigFile *file = &candidate->file;
    const Rules *rules = &candidate->rules;
    const char *path = contract->source ? contract->source->absolute_path : "";
    if (contract->kind != CONTRACT_CONCRETE || contract_is_written_test(contract) ||
        (file->scope && !string_starts_with(path, path_join(arena, file->scope, ""))))
        return CLAIM_NONE;
    bool has_own_checks = has_checks(rules, contract), needs_checks = rules->checks_properties || rules->optimises;
    needs_checks &= !rules->failing_panics;
    if (config_file_names(arena, file, contract) && (has_own_checks || !needs_checks) &&
        (strcasecmp(file->subject, config_file_at(arena, contract->name).subject) == 0 || has_own_checks))
        return has_own_checks || has_assertions(contract) ? CLAIM_NAMED : CLAIM_NAMESAKE;
    if (has_own_checks) return CLAIM_CHECKS;
    if (contract->abi.constructor.inputs->count) return CLAIM_NONE;
    if (needs_checks) return CLAIM_POSSIBLE;
    if (matcher->is_named_target[contract->index]) return CLAIM_OTHERS_TARGET;
    return claim_by_shape(matcher, file, contract);
}

// As VaultFuzz, or any contract in Vault.sol, is for echidna-vault.yaml.
static bool is_hinted(const ConfigFile *file, const Contract *contract) {
    return *file->subject &&
           (strcasestr(contract->name, file->subject) || strcasestr(path_name(contract->source_name), file->subject));
}

static void weigh_claims(const Matcher *matcher, Candidate *candidate) {
    const Project *project = matcher->project;
    const ConfigFile *file = &candidate->file;
    Claim *claims = candidate->claims = ARENA_ARRAY(matcher->arena, Claim, project->contracts.count);
    candidate->needed = CLAIM_NAMED;
    if (first_target(&candidate->rules)) {
        FOR_EACH (contract, &project->contracts)
            if (is_target(matcher, &candidate->rules, *contract)) claims[(*contract)->index] = CLAIM_NAMED;
        return;
    }
    // Vault.config.yaml is for no other contract, unless the user says so.
    bool is_narrow = file->folder && *file->subject && strstr(path_name(file->path), ".config.");
    FOR_EACH (contract, &project->own) {
        claims[(*contract)->index] = claim_on(matcher, candidate, *contract);
        is_narrow |= claims[(*contract)->index] >= CLAIM_WRAPS && is_hinted(file, *contract);
    }
    FOR_EACH (heir, &project->own) {
        Claim *claim = &claims[(*heir)->index];
        FOR_EACH (base, &project->own) {
            Claim inherited = MIN(claims[(*base)->index], CLAIM_TEST_ASSERTS);
            if (*claim == CLAIM_WRAPPED && inherited > *claim && contract_inherits(*heir, *base)) *claim = inherited;
        }
    }
    Claim best = matcher->is_chosen ? CLAIM_POSSIBLE : CLAIM_BESIDE;
    bool has_others_target = false;
    FOR_EACH (contract, &project->own) {
        Claim *claim = &claims[(*contract)->index];
        if (is_narrow && *claim < CLAIM_NAMED && !is_hinted(file, *contract)) *claim = CLAIM_NONE;
        best = MAX(best, *claim);
        has_others_target |= *claim == CLAIM_OTHERS_TARGET;
    }
    // Once Medusa's configuration has named the harness, a guess would only add helpers and other tools' tests.
    candidate->needed = MIN(best, has_others_target ? CLAIM_CHECKS : CLAIM_TEST_ASSERTS);
}

// Echidna's configuration cannot name its harness, so Medusa's tells, even if it is not the one to run.
static void mark_named_targets(Matcher *matcher, const ConfigFiles *files) {
    const Project *project = matcher->project;
    matcher->is_named_target = ARENA_ARRAY(matcher->arena, bool, project->contracts.count);
    FOR_EACH (file, files) {
        Rules rules;
        Error unused = {0};
        if (file->dialect->names_harness && read_file(matcher, &rules, file, NULL, &unused))
            FOR_EACH (contract, &project->own)
                matcher->is_named_target[(*contract)->index] |= is_target(matcher, &rules, *contract);
        error_free(&unused);
    }
}

static bool matcher_open(Matcher *matcher, Arena *arena, const Project *project, Error *error) {
    const ProjectRequest *request = &project->request;
    ConfigFiles files = {0};
    config_files_find(arena, &files, project);
    *matcher = (Matcher){arena, project, request->config || request->mode,
                         .items = ARENA_ARRAY(arena, Candidate, files.count + 1)};
    mark_named_targets(matcher, &files);
    FOR_EACH (file, &files)
        if (!request->config && !(request->mode && !file->dialect->takes_mode))
            matcher->items[matcher->count++].file = *file;
    if (matcher->is_chosen)
        matcher->items[matcher->count++].file = request->config
                                                    ? config_file_at(arena, request->config)
                                                    : (ConfigFile){.subject = "", .dialect = dialect_of_file(NULL)};
    vector_free(&files);

    FOR_EACH (candidate, matcher)
        if (!read_file(matcher, &candidate->rules, &candidate->file, NULL, error)) return false;
    FOR_EACH (candidate, matcher) weigh_claims(matcher, candidate);
    return true;
}

static bool fits(const Candidate *candidate, const Contract *contract) {
    return candidate->claims[contract->index] >= candidate->needed;
}

// A base is tested through its heirs, and the harnesses that Medusa deploys together, through the first.
static bool stands_for_itself(const Matcher *matcher, const Candidate *candidate, const Contract *contract) {
    const char *first = first_target(&candidate->rules);
    if (first) return string_equal(first, contract->name);
    if (candidate->claims[contract->index] >= CLAIM_OTHERS_TARGET) return true;
    FOR_EACH (heir, &matcher->project->own)
        if (fits(candidate, *heir) && contract_inherits(*heir, contract)) return false;
    return true;
}

// Higher for the configuration that is to be preferred; 0 if it is not for the contract.
static uint64_t fitness(const Matcher *matcher, const Candidate *candidate, const Contract *contract, bool is_named) {
    const ConfigFile *file = &candidate->file;
    if (!fits(candidate, contract) || !(is_named || stands_for_itself(matcher, candidate, contract)))
        return is_named && matcher->is_chosen && !file->folder;
    if (!file->path) return 1;
    const uint64_t criteria[] = {has_checks(&candidate->rules, contract), is_hinted(file, contract), !*file->subject,
                                 file->scope ? MIN(strlen(file->scope), 0xffeu) : 0, 2 - file->dialect->names_harness};
    uint64_t score = 0;
    for (size_t i = 0; i < COUNT_OF(criteria); i++) score = score << 12 | criteria[i];
    return score + 1;
}

// True if the rules let in a sender or contracts that the other rules do not.
static bool has_other_actors(const Rules *rules, const Rules *other) {
    FOR_EACH (sender, &rules->senders) {
        bool is_shared = false;
        FOR_EACH (known, &other->senders) is_shared |= word_equal(*known, *sender);
        if (!is_shared) return true;
    }
    return rules->targets_all_contracts > other->targets_all_contracts;
}

// True if the rules could find a failure in the contract that none of these suites could.
static bool adds_checks(const Rules *rules, const Contract *contract, const Suite *suites, size_t count) {
    uint64_t panics = rules->failing_panics;
    bool adds_actors = true;
    for (size_t i = 0; i < count; i++) {
        panics &= ~suites[i].rules.failing_panics;
        adds_actors &= has_other_actors(rules, &suites[i].rules);
    }
    FOR_EACH (function, &contract->abi.functions) {
        Role role = rules_role(rules, contract, function);
        bool is_new = role_is_check(role);
        for (size_t i = 0; i < count; i++) is_new &= rules_role(&suites[i].rules, contract, function) != role;
        if (is_new) return true;
    }
    return panics || adds_actors;
}

// Under the best configuration, and under each other one that checks something more.
static bool add_harness(const Matcher *matcher, Suites *suites, const Contract *contract, bool is_named, Error *error) {
    Arena *arena = matcher->arena;
    uint64_t *scores = ARENA_ARRAY(arena, uint64_t, matcher->count);
    for (size_t i = 0; i < matcher->count; i++) scores[i] = fitness(matcher, &matcher->items[i], contract, is_named);
    for (size_t first = suites->list.count;;) {
        size_t best = 0, earlier = suites->list.count - first;
        for (size_t i = 1; i < matcher->count; i++) best = scores[i] > scores[best] ? i : best;
        if (!scores[best]) return true;
        scores[best] = 0;
        const Candidate *candidate = &matcher->items[best];
        const char *path = candidate->file.path;
        if (earlier && !adds_checks(&candidate->rules, contract, suites->list.items + first, earlier)) {
            if (path)
                vector_push(&suites->omissions,
                            (Omission){arena_printf(arena, "%s under %s", contract->unique_name, path),
                                       "it has no other checks or senders; choose it with --config", true});
            continue;
        }
        Claim claim = is_named ? CLAIM_NONE : candidate->claims[contract->index];
        Suite suite = {contract, .reason = REASONS[claim], .variant = earlier && path ? path_name(path) : NULL};
        if (!read_file(matcher, &suite.rules, &candidate->file, contract, error)) return false;
        vector_push(&suites->list, suite);
    }
}

static bool check_used(const Matcher *matcher, Suites *suites, const Candidate *candidate, Error *error) {
    const Project *project = matcher->project;
    const char *first = first_target(&candidate->rules), *path = candidate->file.path;
    FOR_EACH (contract, &project->contracts)
        if (fits(candidate, *contract)) return true;
    if (first && project->request.config && !project_find(project, first, error))
        return FAIL_WITHIN(error, "%s: targetContracts", path);
    // One beside a single file may be for another, and under --mode, for another mode.
    if (path && project->is_folder && !matcher->is_chosen)
        vector_push(&suites->omissions,
                    (Omission){path, "no contract that was built fits it; give --config and --contract", false});
    return true;
}

bool harnesses_find(Arena *arena, Suites *suites, const Project *project, const Contract *named, Error *error) {
    Matcher matcher;
    if (!matcher_open(&matcher, arena, project, error)) return false;
    if (!matcher.count) return true;
    if (named) return add_harness(&matcher, suites, named, true, error);
    FOR_EACH (candidate, &matcher)
        if (!check_used(&matcher, suites, candidate, error)) return false;
    FOR_EACH (contract, &project->contracts)
        if (!add_harness(&matcher, suites, *contract, false, error)) return false;
    return true;
}

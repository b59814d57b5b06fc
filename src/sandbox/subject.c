#include "sandbox/subject.h"

#include "abi/print.h"
#include "project/environment.h"
#include "project/suites.h"
#include "sandbox/roles.h"
#include "sandbox/wiring.h"

const char *scope_name(Scope scope) {
    static const char *const names[] = {"contract", "tests", "project", "chain"};
    return names[scope];
}

static void list_functions(Subject *subject) {
    static const AbiType nothing = {.kind = ABI_TUPLE, .canonical = "()", .name = "", .internal_type = ""};
    static const AbiFunction no_fallback = {ABI_FALLBACK, ABI_NONPAYABLE, "fallback", "fallback", 0,
                                            {0},          &nothing,       &nothing};
    Contracts contracts = subject->project->contracts;
    uint32_t *first = ARENA_ARRAY(&subject->arena, uint32_t, contracts.count + 1);
    VECTOR(Function) all = {0};
    for (size_t i = 0; i < contracts.count; i++) {
        const Contract *contract = contracts.items[i];
        const AbiFunction *initialiser = wiring_initialiser(contract);
        vector_push(&all, (Function){contract, &contract->abi.constructor, (uint32_t)all.count, true, true});
        FOR_EACH (abi, &contract->abi.functions)
            vector_push(&all, (Function){contract, abi, (uint32_t)all.count, true, false});
        if (!abi_find_signature(contract->abi.functions, "fallback"))
            vector_push(&all, (Function){contract, &no_fallback, (uint32_t)all.count, false, false});
        if (initialiser) vector_push(&all, (Function){contract, initialiser, (uint32_t)all.count, true, true});
        first[i + 1] = (uint32_t)all.count;
    }
    subject->functions = (Functions){arena_copy(&subject->arena, all.items, all.count * sizeof(Function)), all.count};
    subject->first_function = first;
    vector_free(&all);
}

static bool check_deployable(const Contract *contract, Error *error) {
    static const char *const reasons[] = {
        [CONTRACT_CONCRETE] = "has no creation code",
        [CONTRACT_ABSTRACT] = "is abstract",
        [CONTRACT_INTERFACE] = "is an interface",
        [CONTRACT_LIBRARY] = "is a library",
    };
    if (contract->kind == CONTRACT_CONCRETE && contract->creation.size) return true;
    return FAIL(error, "%s %s, so it cannot be deployed and tested: name another with --contract", contract->name,
                reasons[contract->kind]);
}

static bool choose_settings(Subject *subject, Error *error) {
    const Project *project = subject->project;
    Settings *settings = &subject->settings;
    *settings = settings_default(DIALECT_NONE);
    if (subject->scope == SCOPE_CHAIN) return true;
    bool asks_for_harness = project->request.config || project->request.mode;
    if (subject->scope == SCOPE_TESTS || (!asks_for_harness && role_is_foundry_suite(subject->contract, ROLE_PROPERTY)))
        return suites_foundry_settings(&subject->arena, settings, project, subject->contract, error);
    if (subject->scope == SCOPE_CONTRACT &&
        !suites_harness_settings(&subject->arena, settings, project, subject->contract, error))
        return false;
    if (settings->dialect == DIALECT_NONE) *settings = settings_default(DIALECT_NONE);
    return true;
}

// What a contract needs is deployed with it. In a folder, all are initialised. Whether anyone may initialise a single
// file's contract is part of what is tested.
static void list_deployments(Subject *subject) {
    const Project *project = subject->project;
    Contracts contracts = subject->scope == SCOPE_PROJECT ? wiring_standalone(&subject->arena, project)
                                                          : (Contracts){&subject->contract, 1};
    bool is_wired = !subject->is_suite;
    if (is_wired) contracts = wiring_order(&subject->arena, project, contracts);
    subject->deployed.items = ARENA_ARRAY(&subject->arena, const Function *, 2 * contracts.count);
    FOR_EACH (contract, &contracts)
        subject->deployed.items[subject->deployed.count++] = subject_functions(subject, *contract).items;
    FOR_EACH (contract, &contracts) {
        Functions functions = subject_functions(subject, *contract);
        if (is_wired && (project->is_folder || *contract != subject->contract) && vector_last(&functions)->opens)
            subject->deployed.items[subject->deployed.count++] = vector_last(&functions);
    }
}

// The user's own choice of a fork overrides the suite's.
static bool open_chain(Subject *subject, Error *error) {
    const Project *project = subject->project;
    const ChainOptions *given = &project->request.chain;
    Settings *settings = &subject->settings;
    ChainRequest request = given->request;
    bool is_replayed = !word_is_zero(given->pinned.hash);
    if (is_replayed ? !given->pinned.is_at_start : !request.url && !settings->chain.url) return true;
    if (!is_replayed && !request.block) request.block = settings->chain.block;
    if (!is_replayed && !request.url &&
        !(request.url = environment_endpoint(&subject->arena, project, settings->chain.url, error)))
        return FAIL_WITHIN(error, "cannot use the node that the settings name");
    subject->chain = chains_open(project->chains, request, error);
    if (!subject->chain) return false;
    const Block *block = &chain_header(subject->chain)->block;
    settings->chain_id = block->chain_id;
    settings->block_number = word_clamp(block->number);
    settings->timestamp = word_clamp(block->timestamp);
    return true;
}

static const char *name_of(Subject *subject) {
    const char *name = subject->contract->name;
    const ProjectRequest *request = &subject->project->request;
    switch (subject->scope) {
    case SCOPE_PROJECT: return "the project";
    case SCOPE_TESTS: return arena_printf(&subject->arena, "%s's tests", name);
    case SCOPE_CHAIN:
        name = arena_string(&subject->arena, abi_checksummed(*request->addresses.items).text);
        if (request->addresses.count == 1) return name;
        return arena_printf(&subject->arena, "%s and %zu more", name, request->addresses.count - 1);
    default: return name;
    }
}

Subject *subject_new(const Project *project, const Contract *contract, Scope scope, Error *error) {
    if (scope != SCOPE_CHAIN && !check_deployable(contract, error)) return NULL;
    Subject *subject = NEW(Subject);
    *subject = (Subject){.project = project, .contract = contract, .scope = scope};
    subject->name = name_of(subject);
    Settings *settings = &subject->settings;
    if (!choose_settings(subject, error) || !open_chain(subject, error)) {
        subject_free(subject);
        return NULL;
    }
    if (scope == SCOPE_TESTS) {
        settings->depth = 1;
        settings->runs = settings->fuzz_runs * role_count(settings, contract, ROLE_FUZZ_TEST);
        settings->timeout = settings->max_time_delay = settings->max_block_delay = 0;
    }
    subject->is_suite =
        settings->dialect != DIALECT_NONE || (scope != SCOPE_CHAIN && role_count(settings, contract, ROLE_PROPERTY));
    list_functions(subject);
    if (settings->dialect == DIALECT_NONE && scope != SCOPE_CHAIN) list_deployments(subject);
    return subject;
}

void subject_free(Subject *subject) {
    if (!subject) return;
    arena_free(&subject->arena);
    free(subject);
}

Functions subject_functions(const Subject *subject, const Contract *contract) {
    const uint32_t *first = subject->first_function + contract->index;
    return (Functions){subject->functions.items + first[0], first[1] - first[0]};
}

const Function *subject_find_function(const Subject *subject, const Contract *contract, const char *signature) {
    Functions functions = subject_functions(subject, contract);
    FOR_EACH (function, &functions)
        if (string_equal(function->abi->signature, signature)) return function;
    return NULL;
}

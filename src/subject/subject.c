#include "subject/subject.h"

#include "abi/print.h"
#include "config/audit.h"
#include "project/environment.h"
#include "subject/selectors.h"
#include "subject/wiring.h"

const char *scope_name(Scope scope) {
    static const char *const names[] = {"contract", "tests", "project", "chain", "setup"};
    return names[scope];
}

static bool is_narrow(const Rules *rules, const AbiType *type) {
    bool narrow = type->members || (type->kind == ABI_STRING && rules->needs_valid_text);
    for (size_t i = 0; type->kind >= ABI_FIXED_ARRAY && i < (type->kind == ABI_TUPLE ? type->count : 1); i++)
        narrow |= is_narrow(rules, &type->items[i]);
    return narrow;
}

static void list_functions(Subject *subject) {
    static const AbiType nothing = {.kind = ABI_TUPLE, .canonical = "()", .name = "", .internal_type = ""};
    static const AbiFunction no_fallback = {ABI_FALLBACK, ABI_NONPAYABLE, "fallback", "fallback", 0,
                                            {0},          &nothing,       &nothing};
    const Rules *rules = &subject->rules;
    Contracts contracts = subject->project->contracts;
    uint32_t *first = ARENA_ARRAY(&subject->arena, uint32_t, contracts.count + 1);
    VECTOR(Function) all = {0};
    for (size_t i = 0; i < contracts.count; i++) {
        const Contract *contract = contracts.items[i];
        const AbiFunction *initialiser = contract_initialiser(contract);
        vector_push(&all, (Function){contract, &contract->abi.constructor, .is_declared = true, .opens = true});
        FOR_EACH (abi, &contract->abi.functions)
            vector_push(&all, (Function){contract, abi, .role = rules_role(rules, contract, abi), .is_declared = true,
                                         .has_narrow_inputs = !rules->has_attacker && is_narrow(rules, abi->inputs)});
        if (!abi_find_signature(contract->abi.functions, "fallback"))
            vector_push(&all, (Function){contract, &no_fallback, .is_declared = false});
        if (initialiser) vector_push(&all, (Function){contract, initialiser, .is_declared = true, .opens = true});
        first[i + 1] = (uint32_t)all.count;
    }
    FOR_EACH (function, &all) function->id = (uint32_t)(function - all.items);
    subject->functions = (Functions){ARENA_COPY_ITEMS(&subject->arena, all), all.count};
    subject->first_function = first;
    subject->contract_count = contracts.count;
    FOR_EACH (function, &subject->functions)
        if (function->abi->role == ABI_FUNCTION)
            map_at(&subject->by_selector, function->abi->selector)->pointer = (void *)function;
    vector_free(&all);
}

// forge runs the tests in a library too.
static bool check_deployable(const Contract *contract, Scope scope, Error *error) {
    static const char *const reasons[] = {
        [CONTRACT_CONCRETE] = "has no creation code",
        [CONTRACT_ABSTRACT] = "is abstract",
        [CONTRACT_INTERFACE] = "is an interface",
        [CONTRACT_LIBRARY] = "is a library",
    };
    bool is_tested_library = contract->kind == CONTRACT_LIBRARY && scope == SCOPE_TESTS;
    if ((contract->kind == CONTRACT_CONCRETE || is_tested_library) && contract->creation.size) return true;
    return FAIL(error, "%s %s, so it cannot be deployed and tested: name another with --contract", contract->name,
                reasons[contract->kind]);
}

// What a contract needs is deployed with it. In a folder, all are initialised. Whether anyone may initialise a single
// file's contract is part of what is tested.
static void list_deployments(Subject *subject) {
    const Project *project = subject->project;
    Contracts contracts = wiring_order(&subject->arena, project, subject->audited);
    if (subject->scope == SCOPE_PROJECT) subject->contract = *vector_last(&contracts);
    subject->deployed.items = ARENA_ARRAY(&subject->arena, const Function *, 2 * contracts.count);
    FOR_EACH (contract, &contracts)
        subject->deployed.items[subject->deployed.count++] = subject_functions(subject, *contract).items;
    FOR_EACH (contract, &contracts) {
        Functions functions = subject_functions(subject, *contract);
        if ((project->is_folder || *contract != subject->contract) && vector_last(&functions)->opens)
            subject->deployed.items[subject->deployed.count++] = vector_last(&functions);
    }
}

// The user's own choice of a fork overrides the suite's.
static bool open_chain(Subject *subject, Error *error) {
    const Project *project = subject->project;
    const ChainOptions *given = &project->request.chain;
    Rules *rules = &subject->rules;
    ChainRequest request = given->request;
    bool is_replayed = !word_is_zero(given->pinned.hash);
    if (is_replayed ? !given->pinned.is_at_start : !request.url && !rules->chain.url) return true;
    if (!is_replayed && !request.block) request.block = rules->chain.block;
    if (!is_replayed && !request.url &&
        !(request.url =
              environment_endpoint(&subject->arena, project, rules->chain.url, environment_variables(project), error)))
        return FAIL_WITHIN(error, "cannot use the node that the settings name");
    subject->chain = chains_open(project->chains, request, error);
    if (!subject->chain) return false;
    const Block *block = &chain_header(subject->chain)->block;
    rules->block.chain_id = block->chain_id;
    rules->block.number = block->number;
    rules->block.timestamp = block->timestamp;
    return true;
}

static const char *name_of(Subject *subject) {
    const char *name = subject->contract->name;
    const ProjectRequest *request = &subject->project->request;
    switch (subject->scope) {
    case SCOPE_PROJECT: return "the project";
    case SCOPE_TESTS: return arena_printf(&subject->arena, "%s's tests", name);
    case SCOPE_SET_UP: return arena_printf(&subject->arena, "%s's set-up", name);
    case SCOPE_CHAIN:
        name = arena_string(&subject->arena, abi_checksummed(*request->addresses.items).text);
        if (request->addresses.count == 1) return name;
        return arena_printf(&subject->arena, "%s and %zu more", name, request->addresses.count - 1);
    default: return name;
    }
}

// The user's own flags come before the rules.
static Subject *subject_new(const Project *project, const Contract *contract, Scope scope, const Rules *rules,
                            Error *error) {
    if (scope != SCOPE_CHAIN && !check_deployable(contract, scope, error)) return NULL;
    Subject *subject = NEW(Subject);
    *subject = (Subject){.project = project, .contract = contract, .scope = scope, .rules = *rules};
    subject->name = name_of(subject);
    const ProjectRequest *request = &project->request;
    if (request->depth && !rules->is_stateless) subject->rules.depth = (uint32_t)request->depth;
    if (request->sends_value && !rules->is_stateless && !rules_send_value(rules)) subject->rules.max_value = WORD_MAX;
    list_functions(subject);
    if (open_chain(subject, error)) return subject;
    subject_free(subject);
    return NULL;
}

Subject *subject_of_suite(const Project *project, const Suite *suite, Error *error) {
    Scope scope = suite->rules.is_stateless ? SCOPE_TESTS : SCOPE_CONTRACT;
    Subject *subject = subject_new(project, suite->contract, scope, &suite->rules, error);
    if (!subject) return NULL;
    subject->reason = suite->reason;
    if (suite->variant) subject->name = arena_printf(&subject->arena, "%s (%s)", subject->name, suite->variant);
    return subject;
}

Subject *subject_of_audit(const Project *project, Contracts contracts, Scope scope, Error *error) {
    Rules rules = audit_rules();
    // On a real chain, what is not there is not there, and nobody wrote properties for us.
    if (scope == SCOPE_CHAIN) {
        rules.has_stand_ins = false;
        rules.property_prefixes = (Strings){0};
    }
    // A property may name the addresses that Echidna and Medusa send from.
    FOR_EACH (contract, &contracts) {
        if (scope == SCOPE_CHAIN || !audit_finds_properties(*contract)) continue;
        rules.actors = actors_of_suite(USUAL_SENDERS[2]);
        rules.checker = rules.actors.deployer;
    }
    Subject *subject = subject_new(project, *contracts.items, scope, &rules, error);
    if (!subject || scope == SCOPE_CHAIN) return subject;
    subject->audited = (Contracts){ARENA_COPY_ITEMS(&subject->arena, contracts), contracts.count};
    list_deployments(subject);
    return subject;
}

static bool has_from_real_code(const Contract *contract, const AbiFunction *function) {
    if (!contract_is_mock(contract))
        return contract->kind != CONTRACT_INTERFACE && abi_find_signature(contract->abi.functions, function->signature);
    FOR_EACH (parent, &contract->parents)
        if (has_from_real_code(*parent, function)) return true;
    return false;
}

Subject *subject_of_set_up(const Project *project, const Contract *contract, const Rules *rules, Contracts audited,
                           Error *error) {
    Subject *subject = subject_new(project, contract, SCOPE_SET_UP, rules, error);
    if (!subject) return NULL;
    subject->audited = (Contracts){ARENA_COPY_ITEMS(&subject->arena, audited), audited.count};
    FOR_EACH (function, &subject->functions)
        ((Function *)function)->is_mocks = subject_takes_for_mock(subject, function->contract) &&
                                           function->abi->role == ABI_FUNCTION && !function_only_reads(function) &&
                                           !selector_handles_tokens(function->abi->selector) &&
                                           !has_from_real_code(function->contract, function->abi);
    return subject;
}

void subject_free(Subject *subject) {
    if (!subject) return;
    map_free(&subject->by_selector);
    arena_free(&subject->arena);
    free(subject);
}

Functions subject_functions(const Subject *subject, const Contract *contract) {
    if (contract->index >= subject->contract_count) return (Functions){subject->functions.items, 0};
    const uint32_t *first = subject->first_function + contract->index;
    return (Functions){subject->functions.items + first[0], first[1] - first[0]};
}

const Function *subject_find_function(const Subject *subject, const Contract *contract, const char *signature) {
    Functions functions = subject_functions(subject, contract);
    FOR_EACH (function, &functions)
        if (string_equal(function->abi->signature, signature)) return function;
    return NULL;
}

bool subject_is_about(const Subject *subject, const Contract *contract) {
    FOR_EACH (audited, &subject->audited)
        if (*audited == contract) return true;
    return rules_have_harness(&subject->rules, contract);
}

bool subject_takes_for_mock(const Subject *subject, const Contract *contract) {
    if (!subject->rules.has_attacker || !contract_is_mock(contract)) return false;
    bool has_real_code = subject->scope == SCOPE_SET_UP && !subject->audited.count;
    FOR_EACH (audited, &subject->audited)
        has_real_code |= subject->scope == SCOPE_SET_UP ? contract_has_own_code(*audited) : !contract_is_mock(*audited);
    return has_real_code && (subject->scope == SCOPE_SET_UP || !subject_is_about(subject, contract));
}

#include "sandbox/subject.h"

#include "base/vector.h"

static bool returns_bool(const AbiFunction *function) {
    return function->outputs->count == 1 && function->outputs->items->kind == ABI_BOOL;
}

static bool is_invariant(const AbiFunction *function) {
    return !function->inputs->count && string_starts_with(function->name, "invariant");
}

static bool has_property_prefix(const AbiFunction *function) {
    return string_starts_with(function->name, "echidna_") || string_starts_with(function->name, "property_");
}

static bool is_property(const AbiFunction *function) {
    if (function->inputs->count) return false;
    if (is_invariant(function)) return !function->outputs->count || returns_bool(function);
    return returns_bool(function) && has_property_prefix(function);
}

bool subject_is_misshapen_property(const AbiFunction *function) {
    return has_property_prefix(function) && !is_property(function);
}

bool subject_is_testable(const Contract *contract) {
    return contract->kind == CONTRACT_CONCRETE && !contract->is_inherited && contract->abi.functions.count;
}

static bool has_function(const Contract *contract, bool (*matches)(const AbiFunction *)) {
    FOR_EACH (function, &contract->abi.functions)
        if (matches(function)) return true;
    return false;
}

static bool is_foundry_suite(const Contract *contract) {
    return has_function(contract, is_invariant) && abi_find_signature(contract->abi.functions, "setUp()");
}

bool subject_is_property(const Subject *subject, const Function *function) {
    if (function->contract != subject->contract) return false;
    return subject->settings.dialect == DIALECT_FOUNDRY ? is_invariant(function->abi) : is_property(function->abi);
}

Contracts subject_defaults(Arena *arena, const Project *project) {
    const Contract **chosen = ARENA_ARRAY(arena, const Contract *, project->own.count);
    size_t count = 0;
    FOR_EACH (own, &project->own)
        if ((*own)->kind == CONTRACT_CONCRETE && has_function(*own, is_property)) chosen[count++] = *own;
    if (count) return (Contracts){chosen, count};
    FOR_EACH (own, &project->own)
        if (subject_is_testable(*own)) chosen[count++] = *own;
    return (Contracts){chosen, count};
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
        vector_push(&all, (Function){contract, &contract->abi.constructor, (uint32_t)all.count, true});
        FOR_EACH (abi, &contract->abi.functions)
            vector_push(&all, (Function){contract, abi, (uint32_t)all.count, true});
        if (!abi_find_signature(contract->abi.functions, "fallback"))
            vector_push(&all, (Function){contract, &no_fallback, (uint32_t)all.count, false});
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

static Settings choose_settings(const Project *project, const Contract *contract) {
    Dialect dialect = is_foundry_suite(contract) ? DIALECT_FOUNDRY : DIALECT_NONE;
    return project->settings.dialect == dialect ? project->settings : settings_default(dialect);
}

Subject *subject_new(const Project *project, const Contract *contract, Error *error) {
    if (!check_deployable(contract, error)) return NULL;
    Subject *subject = NEW(Subject);
    subject->project = project;
    subject->contract = contract;
    subject->settings = choose_settings(project, contract);
    subject->is_suite = subject->settings.dialect != DIALECT_NONE || has_function(contract, is_property);
    if (subject->settings.dialect != DIALECT_FOUNDRY) subject->deployed = (Contracts){&subject->contract, 1};
    list_functions(subject);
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

#include "campaign/under_test.h"

#include "campaign/choice.h"

// The contract whose text the function is in; null for a free one.
static const Contract *owner_of(const Project *project, const Body *function) {
    Token name = token_of("");
    int depth = 0;
    for (Token token = token_after((Token){(const char *)function->source->text.data, 0});
         token.length && token.start < function->tokens->start; token = token_after(token)) {
        if (!depth && token_is_among(token, " contract library interface ")) name = token_after(token);
        depth += token_nesting(token);
    }
    FOR_EACH (contract, &project->contracts)
        if (depth && (*contract)->source == function->source && token_is(name, (*contract)->name)) return *contract;
    return NULL;
}

// True for a property or a test of one of the suites.
static bool is_check(const Checklist *checklist, Token name) {
    FOR_EACH (subject, &checklist->subjects)
        FOR_EACH (function, &(*subject)->functions)
            if (function->role != ROLE_TARGET && subject_is_about(*subject, function->contract) &&
                token_is(name, function->abi->name))
                return true;
    return false;
}

static bool calls_others(const Subject *subject) {
    FOR_EACH (function, &subject->functions)
        if (!subject_is_about(subject, function->contract) && contract_has_own_code(function->contract)) return true;
    return false;
}

// With no configuration, a contract that states properties may be a harness, or the code itself.
static bool is_harness(const Checklist *checklist, const Contract *contract) {
    FOR_EACH (subject, &checklist->subjects)
        if (subject_is_about(*subject, contract) && (!(*subject)->rules.has_attacker || calls_others(*subject)))
            return true;
    return false;
}

static bool decide(const TestedCode *code, const Body *function) {
    const Checklist *checklist = code->checklist;
    const Source *source = function->source;
    if (code->only ? !choice_lists(code->only, source->path) : source->is_dependency) return false;
    if (is_check(checklist, function->name)) return false;
    if (code->only) return true;
    const Contract *owner = owner_of(checklist->project, function);
    if (!owner) return !source->is_among_tests;
    return !contract_is_mock(owner) && (code->has_harnesses || !is_harness(checklist, owner));
}

bool tested_code_has(void *context, const Body *function) {
    TestedCode *code = context;
    if (map_add(&code->known, (uintptr_t)function))
        map_at(&code->known, (uintptr_t)function)->number = decide(code, function);
    return map_find(&code->known, (uintptr_t)function)->number;
}

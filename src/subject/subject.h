// What one campaign tests, and under which rules. It never changes once the search begins, so all workers share it.
#pragma once

#include "base/map.h"
#include "config/suite.h"
#include "subject/patch.h"

// A way into a contract: a function, its constructor, or the fallback that it may or may not declare.
typedef struct Function {
    const Contract *contract;
    const AbiFunction *abi;
    uint32_t id; // its index in the subject's list
    Role role;   // where its contract is a harness
    bool is_declared;
    bool has_narrow_inputs; // not all that its parameters' types can hold is allowed
    bool is_mocks;          // a mock's own, in a set-up: only a trusted account may call it
    bool opens;             // a constructor, or an initialiser in its role as part of the deployments; never a target
} Function;

typedef struct Functions {
    const Function *items;
    size_t count;
} Functions;

typedef enum Scope {
    SCOPE_CONTRACT, // one contract, with what its constructor needs; or one suite
    SCOPE_TESTS,    // a Foundry contract's tests with arguments, each run alone
    SCOPE_PROJECT,  // all of a project's contracts together
    SCOPE_CHAIN,    // the project's residents: contracts that are already deployed
    SCOPE_SET_UP,   // what a test's setUp() or a script leaves
    SCOPE_COUNT,
} Scope;

typedef struct Subject {
    const Project *project;
    const Contract *contract; // the main one
    Scope scope;
    const char *name;   // for people, and for its corpus
    const char *reason; // why a suite has its rules; null for an audit
    Rules rules;
    Chain *chain;        // whose state it starts from; null for an empty one
    bool is_discovering; // it only looks for other contracts
    bool runs_tests;     // from a set-up: they need cheatcodes, and every balance as that left it
    Contracts audited;   // those that an audit must account for: not what is deployed only because they need it
    // What every sequence starts with, in order. A suite has none: it is set up once, beforehand.
    struct {
        const Function **items;
        size_t count;
    } deployed;

    Patches patches; // of a planted fault, wherever that code is deployed

    const struct History *history; // of a set-up; else null
    const char *attacker_name;     // as the user gave it; may be null

    size_t contract_count; // the project's first so many, which it had when the subject was made
    Functions functions;   // of each of those
    const uint32_t *first_function;
    Map by_selector;
    Arena arena;
} Subject;

// Each fails for a contract that cannot be deployed at all, such as an abstract one, and for a fork that cannot be
// opened. What the suite's rules point to must outlast the subject.
MUST_USE Subject *subject_of_suite(const Project *project, const Suite *suite, Error *error);
MUST_USE Subject *subject_of_audit(const Project *project, Contracts contracts, Scope scope, Error *error);
// The set-up is the contract's, and what the rules point to must outlast the subject.
MUST_USE Subject *subject_of_set_up(const Project *project, const Contract *contract, const Rules *rules,
                                    Contracts audited, Error *error);
void subject_free(Subject *subject);

// For an audit that is to run as an earlier one did.
static inline void subject_set_actors(Subject *subject, Actors actors) {
    subject->rules.actors = actors;
    subject->rules.checker = actors.deployer;
}

// A contract's functions: its constructor, then those of its ABI in order, then any that the sandbox adds.
Functions subject_functions(const Subject *subject, const Contract *contract);

// The one with this signature, or null.
const Function *subject_find_function(const Subject *subject, const Contract *contract, const char *signature);

// One of the functions with this selector, in any contract; or null.
static inline const Function *subject_find_selector(const Subject *subject, uint32_t selector) {
    const MapValue *found = map_find(&subject->by_selector, selector);
    return found ? found->pointer : NULL;
}

// True for a harness, or a contract that is audited.
bool subject_is_about(const Subject *subject, const Contract *contract);

// True for a mock in an audit, unless mocks are all that it is about.
bool subject_takes_for_mock(const Subject *subject, const Contract *contract);

// True for a property or a test of one of those.
static inline bool subject_checks(const Subject *subject, const Function *function) {
    return (function->role == ROLE_PROPERTY || function->role == ROLE_TEST) &&
           subject_is_about(subject, function->contract);
}

// True for the test or script whose set-up an audit starts from.
static inline bool subject_is_set_up_by(const Subject *subject, const Contract *contract) {
    return subject->scope == SCOPE_SET_UP && subject->contract == contract;
}

const char *scope_name(Scope scope);

static inline bool function_is_constructor(const Function *function) {
    return function->abi->role == ABI_CONSTRUCTOR;
}

static inline bool function_is_namesake(const Function *a, const Function *b) {
    return string_equal(a->contract->name, b->contract->name) && string_equal(a->abi->signature, b->abi->signature);
}

static inline bool function_only_reads(const Function *function) {
    return function->abi->mutability <= ABI_VIEW;
}

// True if the subject cannot be tested unless this part of its deployments succeeds.
static inline bool subject_depends_on(const Subject *subject, const Function *function) {
    return subject->scope != SCOPE_PROJECT && function_is_constructor(function) &&
           function->contract == subject->contract;
}

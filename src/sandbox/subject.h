// What one campaign tests, and under which rules. It never changes, so all workers share it.
#pragma once

#include "project/project.h"

// A way into a contract: a function, its constructor, or the fallback that it may or may not declare.
typedef struct Function {
    const Contract *contract;
    const AbiFunction *abi;
    uint32_t id; // its index in the subject's list
    bool is_declared;
} Function;

typedef struct Functions {
    const Function *items;
    size_t count;
} Functions;

typedef struct Subject {
    const Project *project;
    const Contract *contract;
    Settings settings;

    // The user wrote the checks: no attacker, stand-ins or invented balances, and no built-in oracles unless asked.
    bool is_suite;

    // What every sequence starts by deploying, in order. A Foundry suite has none: it is set up once, beforehand.
    Contracts deployed;

    Functions functions; // of every contract in the project
    const uint32_t *first_function;
    Arena arena;
} Subject;

// Fails for a contract that cannot be deployed at all, such as an abstract one.
MUST_USE Subject *subject_new(const Project *project, const Contract *contract, Error *error);
void subject_free(Subject *subject);

// The contracts to test when the user names none: every suite, else every deployable one that nothing inherits.
Contracts subject_defaults(Arena *arena, const Project *project);

// A contract's functions, with its constructor first.
Functions subject_functions(const Subject *subject, const Contract *contract);

// The one with this signature, or null.
const Function *subject_find_function(const Subject *subject, const Contract *contract, const char *signature);

// True for a function that states a property: no arguments, and a name that one of the usual tools looks for.
bool subject_is_property(const Subject *subject, const Function *function);

// True for a function that is named like a property, but has the wrong arguments or result.
bool subject_is_misshapen_property(const AbiFunction *function);

// True for a contract that can be deployed, has something to call, and is not just another's base.
bool subject_is_testable(const Contract *contract);

static inline bool function_is_constructor(const Function *function) {
    return function->abi->role == ABI_CONSTRUCTOR;
}

static inline bool function_only_reads(const Function *function) {
    return function->abi->mutability <= ABI_VIEW;
}

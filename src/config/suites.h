// Which of a project's contracts are suites, and under whose rules. The configurations and the code decide.
#pragma once

#include "config/rules.h"

// One campaign that a tool would run.
typedef struct Suite {
    const Contract *contract;
    Rules rules;
    const char *reason;  // why those rules: "medusa.json names it"
    const char *variant; // tells it from the contract's other suites of its kind; null for the first
} Suite;

// Something that the user might expect to be tested, and that is not.
typedef struct Omission {
    const char *what, *why;
    bool is_chosen; // by the user; any other keeps the run from passing
} Omission;

typedef VECTOR(Omission) Omissions;

typedef struct Suites {
    VECTOR(Suite) list;
    Omissions omissions;
} Suites;

// Adds the suites of the named contract, or with null, all of the project's. With the request's `config` or `mode`,
// they are only the harnesses of that.
MUST_USE bool suites_find(Arena *arena, Suites *suites, const Project *project, const Contract *named, Error *error);

void suites_free(Suites *suites);

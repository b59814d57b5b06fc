// What each tool's file makes of a project's contracts: suites, and omissions.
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

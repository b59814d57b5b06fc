// What a function is for, by its name and shape, under each tool's conventions.
#pragma once

#include "project/project.h"

typedef enum Role {
    ROLE_TARGET,
    ROLE_PROPERTY,
    ROLE_OBJECTIVE, // an int256 to make as large as possible
    ROLE_MISSHAPEN, // named like a property, but not shaped like one; an ordinary target
    ROLE_FUZZ_TEST, // Foundry's, with arguments
    ROLE_FIXTURE,   // other code that only Foundry itself calls, such as setUp and plain tests
} Role;

// For a function of the suite's own contract.
Role role_of(const Settings *settings, const AbiFunction *function);

size_t role_count(const Settings *settings, const Contract *contract, Role role);

// True for a property of Echidna's that holds only if it reverts.
bool role_must_revert(const Settings *settings, const AbiFunction *function);

// True if forge would run the contract: it has invariants, or with `role` ROLE_FUZZ_TEST, tests with arguments.
bool role_is_foundry_suite(const Contract *contract, Role role);

// Foundry's rules, from the project's settings and its `forge-config:` comments.
#pragma once

#include "config/suite.h"

// True for a test or an invariant, by its name.
bool foundry_runs(const AbiFunction *function);

typedef enum TestType { TEST_PLAIN, TEST_FUZZ, TEST_TABLE, TEST_INVARIANT } TestType;

// Of one that forge runs.
TestType foundry_test_type(const AbiFunction *function);

// True if the contract is test code with something in it for forge to run.
bool foundry_would_run(const Project *project, const Contract *contract);

// True if it has a function that changes state, and that is not forge's to call.
bool foundry_has_handlers(const Contract *contract);

// True if it has tests or invariants that were surely written for forge, and not for another tool.
bool foundry_is_meant(const Contract *contract);

// Adds a suite for each group of its invariants, and of its tests with arguments, that share their settings. Unless it
// `is_named`, the project's filters may leave it out.
MUST_USE bool foundry_add_suites(Arena *arena, Suites *suites, const Project *project, const Contract *contract,
                                 bool is_named, Error *error);
// Adds a suite for each group of these tests and invariants that share their settings. Its limits are those of each.
MUST_USE bool foundry_add_tests(Arena *arena, Suites *suites, const Project *project, const Contract *contract,
                                AbiFunctions tests, Error *error);

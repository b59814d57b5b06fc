// Which of a project's tests to run, as forge would choose them, and which of those can share a set-up.
#pragma once

#include "testing/test.h"

typedef struct TestedContract {
    const Contract *contract;
    VECTOR(TestCase) tests;
} TestedContract;

// Tests of one contract that have the same settings. They are all invariants, or none is.
typedef struct Batch {
    Suite suite;
    VECTOR(TestCase *) tests;
} Batch;

typedef struct TestPlan {
    VECTOR(TestedContract) contracts; // by path and name; each has a test
    VECTOR(Batch) batches;            // a test that is in none has ended already, since forge would refuse it
    Arena arena;
} TestPlan;

// The filters are those of the project's settings. With a contract, only its tests are planned.
MUST_USE bool test_plan_make(TestPlan *plan, const Project *project, const Contract *only, Error *error);
void test_plan_free(TestPlan *plan);

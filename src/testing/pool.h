// Runs a plan's tests on several threads. Each takes a batch of its own while there is one, and then joins another's.
#pragma once

#include "testing/plan.h"

typedef struct PoolOptions {
    uint64_t seed, jobs;
    bool traces_passes;
    bool fails_fast; // no test starts once one has failed
    // Told of each contract in the plan's order, once its tests have ended. Those that never began are dropped first,
    // and a set-up that failed or skipped stands in place of them all. It may be null.
    void (*on_contract)(const TestedContract *tested);
} PoolOptions;

MUST_USE bool pool_run(TestPlan *plan, const Project *project, const PoolOptions *options, Error *error);

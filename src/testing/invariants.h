// Runs invariant tests: one search, as long as their settings ask for, checks them all after each call.
#pragma once

#include "testing/plan.h"

// Ends each test of the batch.
void invariants_run(Batch *batch, const Subject *subject, uint64_t seed);

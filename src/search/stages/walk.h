// Random walks: fresh calls, one after another, from wherever the runner is.
#pragma once

#include "search/executor.h"

// Makes up to this many calls, and stops early at the subject's depth.
void walk(Executor *ex, size_t steps);

// The same, with all that the search has learned: which calls matter, which arguments work, and where limits are.
void walk_guided(Executor *ex, size_t steps);
// Calls each test that must not fail until one of its inputs is accepted, within reason, so that chance leaves none
// out.
void walk_each_test(Executor *ex);

// Random walks: fresh calls, one after another, from wherever the runner is.
#pragma once

#include "search/executor.h"

// Walks from the entry's end, and now and then from the start of a sequence.
void walk_from(Executor *ex, const CorpusEntry *entry);

// Makes runs of a suite's full depth, as its own tool does, until they have had their share of the work.
void walk_whole_runs(Executor *ex);

// Makes up to this many calls with all that the search has learned: which calls matter, which arguments work, and where
// limits are. It stops early at the subject's depth.
void walk_guided(Executor *ex, size_t steps);

// Calls each test that must not fail until one of its inputs is accepted, within reason, so that chance leaves none
// out.
void walk_each_test(Executor *ex);

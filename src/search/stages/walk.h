// Random walks: fresh calls, one after another, from wherever the runner is.
#pragma once

#include "search/executor.h"

// Walks from the entry's end, and now and then from the start of a sequence.
void walk_from(Executor *ex, const CorpusEntry *entry);

// Makes runs of a suite's full depth, until they have had their share of the work. Half are as its own tool's,
// and half keep to a few handlers.
void walk_whole_runs(Executor *ex);

// Makes up to this many calls of the functions that the search has seen to matter. It stops early at the subject's
// depth.
void walk_guided(Executor *ex, size_t steps);

// Calls each test that must not fail until one of its inputs is accepted, within reason, so that chance leaves none
// out.
void walk_each_test(Executor *ex);

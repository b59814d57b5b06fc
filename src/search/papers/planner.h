// The sequence optimiser of the two-phase fuzzer: it starts at a dangerous place, and builds backwards the calls that
// write what the way there reads.
#pragma once

#include "search/papers/energy.h"

// A target that writes something that this function reads, by static analysis or as seen. Null if none turns up.
const Target *planner_writer_for(Generator *gen, const Function *reader);

// Builds a sequence on the runner's deployments, towards a dangerous place or by an adviser's plan. It may be empty.
// It says which method the plan came from.
Sequence planner_build(Generator *gen, const Energy *energy, const Coverage *coverage, Method *method);

// The same, by this plan.
Sequence planner_follow(Generator *gen, const Plan *plan);

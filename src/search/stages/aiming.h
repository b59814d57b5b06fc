// Cheap ways to turn a branch, from the operands of its comparison alone.
#pragma once

#include "search/executor.h"
#include "search/mutate/mutators.h"

// Moves each input a little, sees how the comparisons of branches with an uncovered side move, and then sets the input
// to where a straight line says that each would turn. The draft is the entry whose comparisons the search holds.
void aiming_extrapolate(Executor *ex, Draft *draft);

// Runs the draft. While its last call fails, copies an operand of the check that stopped it into the inputs, and runs
// it again: one change often needs another, as a new secret needs a new commitment.
void aiming_run_repairing(Executor *ex, Draft *draft);

// The comparison that most likely stopped the latest call, which was logged; or null.
const Comparison *aiming_failed_check(const Executor *ex);

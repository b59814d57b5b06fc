// What the search has not reached, and what stands in the way.
#pragma once

#include "blocked/ended.h"
#include "blocked/obstacle.h"

// Adds the code that they did not reach, and gives each tally's reasons their obstacles. It runs sequences in the first
// one's sandbox, which is of no use afterwards, so it needs a thread that can run a Vm. `effort` is 1 for a summary.
void blocked_add(Blocked *blocked, const Ended *ended, unsigned effort);

// Drops what has been reached since, and puts first what hides the most.
void blocked_rank(Blocked *blocked, const Coverage *coverage);

void blocked_free(Blocked *blocked);

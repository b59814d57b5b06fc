// One step of the search. Most take the entry that is due and work on it for coverage; between those come the second
// phase's steps, which aim at dangerous places, the solver's, the trades and the scenarios.
#pragma once

#include "search/scenario/scenarios.h"
#include "search/stages/solving.h"
#include "search/stages/speculation.h"

void step_take(Executor *ex, Solving *solving, Speculation *speculation, Scenarios *scenarios);

// Makes room in a corpus that has grown large. A step does this too.
void step_retire_entries(Executor *ex, Solving *solving);

// Finds inputs that turn a branch of a traced sequence the other way: by local search, else with Z3, else by
// changing a length. What it gives is only a proposal.
#pragma once

#include "solver/problem.h"

typedef struct Solver Solver;

// Z3 is not started until it is needed.
Solver *solver_new(void);
void solver_free(Solver *solver);

Solution solver_solve(Solver *solver, const Problem *problem, Arena *arena);

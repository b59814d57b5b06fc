// Turns a branch by changing how long an argument is. That changes how often loops turn, so the path to the branch
// cannot be kept, and an answer is less sure than others.
#pragma once

#include "solver/unknowns.h"

// True if it found an answer, which it leaves in the solution: a length that the goal depends on, or other text for
// what the goal compares by its hash. Adds to the solution's effort.
bool resize_solve(Unknowns *unknowns, Solution *solution, Arena *arena);

// Solves a problem without Z3 where it can: it takes a constraint that fails, works back through its operations to
// values of unknowns that would satisfy it, and repeats. Products, which are slow for Z3, cost it nothing extra, and it
// follows hashes and storage, which Z3 is not shown. It can never show that there is no answer.
#pragma once

#include "solver/unknowns.h"

// True if it found an answer, which it leaves in the solution. Adds to the solution's effort. With `is_known`, the
// constraints have been answered before, so it tries only if the state has a part in them.
bool local_search(Unknowns *unknowns, bool is_known, Solution *solution, Arena *arena);

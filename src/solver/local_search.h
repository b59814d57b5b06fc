// Solves a problem without Z3 where it can: it takes a constraint that fails, works back through its operations to a
// value for one unknown that would satisfy it, and repeats. Products, which are slow for Z3, cost it nothing extra.
// It can never show that there is no answer.
#pragma once

#include "solver/unknowns.h"

// True if it found values for these unknowns, which it leaves in the solution. Adds to the solution's effort.
bool local_search(Unknowns *unknowns, UnknownSet chosen, Solution *solution, Arena *arena);

// Cheap ways to turn a branch, from the operands of its comparison alone.
#pragma once

#include "search/mutators.h"

// Moves each input a little, sees how the comparisons of branches with an uncovered side move, and then sets the input
// to where a straight line says that each would turn. The draft is the entry whose comparisons the search holds.
void operands_extrapolate(Search *search, Draft *draft);

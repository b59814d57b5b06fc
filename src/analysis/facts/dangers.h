// The dangerous instructions that one entry can reach, and the variables that stand in the way of each.
#pragma once

#include "analysis/facts/facts.h"
#include "analysis/layout/layout.h"

// Fills the function's `dangers`, given its `reads`.
void dangers_find(Facts *facts, Layout layout, const FlowEntry *entry, FunctionFacts *function);

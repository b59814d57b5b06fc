// One move of local search: it works back from a constraint that fails to values of unknowns that may satisfy it.
#pragma once

#include "base/random.h"
#include "solver/node.h"

typedef struct Mover {
    Graph *graph;
    Random random;
    UnknownSet changed;  // by the latest move
    uint64_t bisections; // the part of the graph's effort that went to those
    size_t choices;      // of keys, that have been listed
} Mover;

// Changes the graph's values, and computes it. It may find nothing to change.
void mover_move(Mover *mover, const Constraint *failing);

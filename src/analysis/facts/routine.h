// The nodes and edges of a call graph.
#pragma once

#include "project/source.h"

// A function, modifier or getter in the source.
typedef struct Routine {
    const char *name; // "Contract.name", or the bare name of a free function
    Span span;        // its whole definition
    bool is_modifier;
} Routine;

// Indices into the routines.
typedef struct CallEdge {
    uint32_t caller, callee;
} CallEdge;

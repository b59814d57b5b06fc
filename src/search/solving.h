// When the search asks the solver, and about which branch.
#pragma once

#include "trace/solver.h"

typedef struct Search Search;

// What has been asked about one branch.
typedef struct Inquiry {
    uint32_t count, too_hard;
    uint64_t next; // in work: not before then
} Inquiry;

typedef struct Solving {
    Solver *solver;
    Trace trace;
    VECTOR(Inquiry) inquiries; // by branch index
    uint64_t work;             // that it has had
    uint64_t idle_until;
} Solving;

void solving_free(Solving *solving);

// True once coverage has stalled, unless the solver has had its share of the work.
bool solving_is_due(const Search *search);

// Traces the entry that is nearest to the most promising branch, and runs what the solver makes of it.
void solving_step(Search *search);

// Decides which of a worker's many suspicions are worth a replay, and turns those into findings.
//
// A suspicion is examined when it first appears and when it comes by a new path, then ever more rarely: harmless ones
// are everywhere, but a site that was harmless once may not stay so.
#pragma once

#include "proof/replayer.h"

typedef struct Docket {
    Lab *lab;
    Map files;                // by suspicion and assumptions
    Map paths;                // those examined
    Map ranks;                // of the best finding so far, by its key
    uint64_t work;            // that examining has taken
    const Function *unproved; // whose failure was being proved when the lab was stopped; else null
    Arena arena;
} Docket;

// Counts a suspicion about the watch's latest call. True if it is to be examined this time. One that needs the trace
// tier waits while the lab is over its share of the search's work.
bool docket_is_due(Docket *docket, const Watch *watch, const Suspicion *suspicion, uint64_t search_work);

// Returns a finding, which the caller owns, if it is new or better than the one before it.
Finding *docket_examine(Docket *docket, Sequence sequence, const Suspicion *suspicion);

void docket_free(Docket *docket);

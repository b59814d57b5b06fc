// Decides which of a worker's many suspicions are worth a replay, and turns those into findings.
//
// A suspicion is examined when it first appears and when it comes by a new path, then ever more rarely: harmless ones
// are everywhere, but a site that was harmless once may not stay so.
#pragma once

#include "proof/replayer.h"

enum { SITUATION_COUNT = 1 << 16 };

typedef struct Triage {
    Replayer *replayer;
    Map files;                                           // by suspicion and assumptions
    Map paths;                                           // those examined
    Map sites;                                           // of the findings so far, with their kinds
    Map ranks;                                           // of the best finding so far, by its key
    uint64_t work;                                       // that examining has taken
    uint64_t guessing_work[BUG_KIND_COUNT][GUESS_COUNT]; // likewise for guesses, which the first leaves out
    uint8_t situations[SITUATION_COUNT];                 // how often guesses were made in each, by its hash
    const Function *unproved; // whose failure was being proved when the replayer was stopped; else null
    Arena arena;
} Triage;

// Counts a suspicion about the watch's latest call. True if it is to be examined this time. One that needs the trace
// tier waits while the replayer is over its share of the search's work.
bool triage_is_due(Triage *triage, const Watch *watch, const Suspicion *suspicion, uint64_t search_work);

// Returns a finding, which the caller owns, if it is new or better than the one before it.
Finding *triage_examine(Triage *triage, Sequence sequence, const Suspicion *suspicion);

void triage_free(Triage *triage);

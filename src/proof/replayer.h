// Where suspicions are replayed, judged and shrunk. It has a sandbox of its own, so that its many runs take no
// coverage from the search.
#pragma once

#include <stdatomic.h>

#include "proof/finding.h"

typedef struct Replayer {
    Sandbox *sandbox;
    Runner runner;
    Watch watch;
    Trace trace;
    const atomic_bool *stop;           // may be null
    bool was_interrupted;              // the present case, so that it may have held after all
    double trace_seconds, trace_began; // for the report only
    Arena arena;                       // lasts until the next case is opened
} Replayer;

// A sequence, and what it is suspected of or has been shown to do.
typedef struct Case {
    Sequence sequence;
    Verdict verdict;
    unsigned failed_openings;
} Case;

MUST_USE Replayer *replayer_new(const Subject *subject, Kinds kinds, Error *error);
// The same. Once the flag is set, shrinking ends with what it has, and long calls are interrupted, which shows nothing.
MUST_USE Replayer *replayer_new_stoppable(const Subject *subject, Kinds kinds, const atomic_bool *stop, Error *error);
void replayer_free(Replayer *replayer);

// Starts on a sequence whose last call raised the suspicion. False if a replay does not bear it out.
// The verdict is complete only if the oracle needs the trace tier to tell.
MUST_USE bool replayer_open(Replayer *replayer, Case *opened, Sequence sequence, Suspicion suspicion);

// All that the replayer has run, in the search's units of work.
uint64_t replayer_work(const Replayer *replayer);

// Replaces the case with this variant of its sequence, if that shows the same bug, assumes no more, and
// does at least this harm. The variant's data must last as long as the replayer's arena.
bool replayer_try(Replayer *replayer, Case *best, Sequence variant, uint32_t least_harm);

// Replays the case from a fresh deployment on the trace tier. Null if the bug does not show there.
// It goes on for a moment after the flag is set.
Finding *replayer_conclude(Replayer *replayer, const Case *best);

// Runs a stored sequence, and gives its finding of this kind through this function, or null. One call may show a
// kind at several sites: the one at `pc` is preferred, but any will do, since the code may have changed.
Finding *replayer_reproduce(Replayer *replayer, Sequence sequence, Kind kind, const Function *function, uint32_t pc);

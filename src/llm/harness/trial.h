// One version of a harness, compiled and fuzzed. What its handlers call is handed on to an audit's oracles.
#pragma once

#include "harness/unroll.h"
#include "llm/harness/reading.h"
#include "search/brief.h"

// A zeroed one has not been started.
typedef struct HarnessTrial {
    HarnessBuild build;
    BriefSearch *search; // of the suite, for its properties
    Unroller *unroller;
    size_t unrolled;  // of the sequences that the search has kept
    unsigned samples; // of the others
    Map acted;        // the handlers that have called or waited, by function id
} HarnessTrial;

// The build must be there. It fails if the suite cannot be set up.
MUST_USE bool trial_start(HarnessTrial *trial, const Harness *harness, const atomic_bool *stop, Error *error);

// Frees all but the build.
void trial_end(HarnessTrial *trial);

// Told of each sequence of plain calls, which lasts for the call.
typedef void OnUnrolled(void *context, Sequence sequence, bool is_plain);

// Makes about so many calls, and notes each handler's offence in its part. False once it is stopped.
bool trial_run(HarnessTrial *trial, uint64_t calls, OnUnrolled *on_unrolled, void *context);

// A line for each handler of the reading's contracts that never did its job. They go into `stuck`, and the places in
// its sources that were not got past into `blocked`. The trial cannot be run afterwards.
void trial_explain(HarnessTrial *trial, const Reading *reading, Text *stuck, Text *blocked);

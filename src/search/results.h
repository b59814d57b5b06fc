// What a search is given, and what it has come to.
#pragma once

#include "proof/finding.h"
#include "sandbox/coverage.h"
#include "search/components.h"
#include "search/tally.h"

#include <stdatomic.h>

typedef struct SearchOptions {
    uint64_t seed;
    uint64_t call_limit;
    uint64_t spare_calls;    // beyond that: for those that vm.assume discards, and to give each test its first
    const atomic_bool *stop; // ends the search, even within a long call
    Kinds kinds;
    Components disabled;
    bool heeds_distance; // to branches from the start, and not only once coverage has stalled

    // Told of what is worth sharing and keeping. The sequence lasts only for the call; the finding is handed over.
    // The first may be null, and without kinds, so may the second.
    void (*on_sequence)(void *context, Sequence sequence, Method method);
    void (*on_finding)(void *context, Finding *finding);
    // If set, it is told of each suspicion in place of any proof, and coverage is not measured.
    void (*on_suspicion)(void *context, Sequence sequence, const Suspicion *suspicion);
    void *context;
} SearchOptions;

// The most that a function to be maximised has returned.
typedef struct Optimum {
    const Function *function;
    Word value; // signed
    Sequence sequence;
    Strings steps;
    const char *shown; // the value in decimal, once it is in a report
} Optimum;

typedef struct Optima {
    Optimum *items;
    size_t count;
} Optima;

// What the search has done so far. Only its own thread may read this while it runs.
typedef struct SearchResults {
    uint64_t calls, reverts;
    uint64_t restored_calls; // the calls that replayed the stored corpus
    uint64_t discards;       // the reverts that vm.assume made
    size_t corpus_size;
    Tally *tallies; // by function id
    FailureExamples examples;
    Coverage coverage;
    Optima optima;
    const char *unknown_cheatcode; // one that was called and that assay lacks; else null
    Chain *chain;                  // null without a fork
    Gaps gaps;
    const Trials *trials;     // by function id
    const Function *unproved; // whose failure was being proved when the search was stopped; else null
    Effort effort;
} SearchResults;

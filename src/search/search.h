// One worker's coverage-guided search over sequences of calls. No choice of its depends on a clock, so a seed repeats.
#pragma once

#include "proof/finding.h"
#include "sandbox/coverage.h"
#include "search/advice.h"
#include "search/components.h"
#include "search/tally.h"

#include <stdatomic.h>

typedef struct Search Search;

typedef struct SearchOptions {
    uint64_t seed;
    uint64_t call_limit;
    uint64_t spare_calls;    // beyond that: for those that vm.assume discards, and to give each test its first
    const atomic_bool *stop; // ends the search, even within a long call
    Kinds kinds;
    Components disabled;

    // Told of what is worth sharing and keeping. The sequence lasts only for the call; the finding is handed over.
    // The first may be null, and without kinds, so may the second.
    void (*on_sequence)(void *context, Sequence sequence, Method method);
    void (*on_finding)(void *context, Finding *finding);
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
    size_t corpus_size;
    Tally *tallies; // by function id
    Coverage coverage;
    Optima optima;
    const char *missing_precompile; // the name of one that was called and assay lacks
    const char *unknown_cheatcode;  // likewise
    Chain *chain;                   // null without a fork
    Gaps gaps;
    const Trials *trials;     // by function id
    const Function *unproved; // whose failure was being proved when the search was stopped; else null
    Effort effort;
} SearchResults;

MUST_USE Search *search_new(const Subject *subject, const SearchOptions *options, Error *error);
void search_free(Search *search);

// Runs a sequence from elsewhere, and keeps it if it does something new here.
void search_offer(Search *search, Sequence sequence, Method ancestor);

// Takes an adviser's weights, and runs its proposals. A model's plans are each tried a few times at once.
void search_advise(Search *search, const Advice *advice);

// Finds a deployment that succeeds, unless one was offered. Fails if there is none, or if it has nothing to call.
MUST_USE bool search_start(Search *search, Error *error);

// Those that search_start() found. They last as long as the search.
Sequence search_deployments(const Search *search);

// Makes a few hundred calls. False once the search is over.
bool search_step(Search *search);

// For a look at what it has met.
Sandbox *search_sandbox(Search *search);

const SearchResults *search_results(Search *search);

// What the searches of a run did, summed over its workers and subjects.
#pragma once

#include "llm/model.h"
#include "search/search.h"

typedef struct FunctionReport {
    const Function *function;
    Tally tally;
} FunctionReport;

// A point on the curve of coverage over time.
typedef struct CoveragePoint {
    double seconds;
    size_t branches; // covered, in all contracts but Foundry's tests
} CoveragePoint;

typedef struct Statistics {
    uint64_t seed, calls, reverts;
    uint64_t searching_calls; // without the replay of the stored corpus
    double seconds;
    VECTOR(FunctionReport) functions;
    VECTOR(Optimum) optima; // without their sequences
    Coverage coverage;
    VECTOR(CoveragePoint) timeline;
    Effort effort;
    Chain *chain;            // the last that a subject ran on; null for none
    uint64_t dropped_calls;  // for want of its state
    const ModelUsage *model; // null without one
    Arena arena;
} Statistics;

void statistics_free(Statistics *statistics);

// Adds one worker's counts.
void statistics_add_tallies(Statistics *statistics, const Subject *subject, const SearchResults *results);

// Notes the present coverage on the timeline.
void statistics_add_moment(Statistics *statistics, double seconds);

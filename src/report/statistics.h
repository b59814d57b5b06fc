// What the searches of a run did, summed over its workers and subjects.
#pragma once

#include "blocked/blocked.h"
#include "llm/model.h"
#include "report/line_coverage.h"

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
    LineCoverage lines; // once the run has ended
    Blocked blocked;
    VECTOR(CoveragePoint) timeline;
    Effort effort;
    Chain *chain;            // the last that a subject ran on; null for none
    uint64_t dropped_calls;  // for want of its state
    const ModelUsage *model; // null without one
    Arena arena;
} Statistics;

void statistics_free(Statistics *statistics);

// Adds one worker's counts, apart from those of each function.
void statistics_add_results(Statistics *statistics, const Subject *subject, const SearchResults *results);

// They are by function id.
void statistics_add_tallies(Statistics *statistics, const Subject *subject, const Tally *tallies);

// Null if it was neither a target nor called.
const Tally *statistics_tally(const Statistics *statistics, const Function *function);

// Notes the present coverage on the timeline.
void statistics_add_moment(Statistics *statistics, double seconds);

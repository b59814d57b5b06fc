// Which instructions and branches of the project's runtime code have run. It is measured on the stepper, so it is
// exact.
#pragma once

#include "analysis/flow/flow.h"
#include "sandbox/sandbox.h"

enum { COVERED_RAN = 1, COVERED_FELL = 2, COVERED_JUMPED = 4 };

typedef struct ContractCoverage {
    const Contract *contract; // null if none of its code has been seen
    Code code;                // as it was first deployed
    uint32_t extent;          // the length of its instructions
    uint8_t *marks;           // COVERED_ bits, by pc
    bool is_target;           // the search may call it
    Flow *flow;               // optional, and another's: it is told where the jumps that it could not resolve went
} ContractCoverage;

typedef struct Coverage {
    ContractCoverage *items; // by the contract's index in the project
    size_t count;
    Arena arena;
} Coverage;

typedef struct CoverageCounts {
    size_t instructions, instructions_covered, branches, branches_covered;
} CoverageCounts;

Coverage coverage_new(const Project *project);
void coverage_free(Coverage *coverage);

// The contract's entry, started from this code if it has none yet.
ContractCoverage *coverage_of(Coverage *coverage, const Contract *contract, Bytes runtime);

// True if that added any.
bool coverage_merge(Coverage *into, const Coverage *from);
CoverageCounts coverage_count(const ContractCoverage *coverage);

// Records what a sandbox runs, between coverage_start() and coverage_stop().
typedef struct CoverageObserver {
    Observer observer;
    Coverage *coverage;
    Sandbox *sandbox;
    ContractCoverage *current; // of the running frame, or null
    size_t new_instructions;
} CoverageObserver;

void coverage_start(CoverageObserver *watcher, Coverage *coverage, Sandbox *sandbox);
void coverage_stop(CoverageObserver *watcher);

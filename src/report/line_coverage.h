// Coverage of the user's source, by line and by decision, over all the contracts that it is compiled into.
// Constructors are left out, since only runtime code is measured.
#pragma once

#include "sandbox/coverage.h"

typedef enum LineState { LINE_EMPTY, LINE_MISSED, LINE_RAN } LineState;

// An `if`, a loop, a `require` or the like: two branches. The compiler's own checks are not among them.
typedef struct Decision {
    uint32_t offset, length, line;
    uint8_t marks; // COVERED_FELL and COVERED_JUMPED
} Decision;

typedef struct SourceCounts {
    size_t lines, lines_covered, branches, branches_covered;
} SourceCounts;

typedef struct FileCoverage {
    const Source *source;
    SourceCounts counts;
    uint8_t *lines;             // a LineState for each; the first is line 1
    VECTOR(Decision) decisions; // in the file's order
} FileCoverage;

typedef struct LineCoverage {
    VECTOR(FileCoverage) files; // those with code, by path; no dependencies
    SourceCounts counts;
    Arena arena;
} LineCoverage;

// A contract that never ran counts as missed throughout, unless it is test code or a library that none of them links
// to. One of Foundry's test contracts counts only if it is a handler.
LineCoverage line_coverage_new(const Project *project, const Coverage *reached);
void line_coverage_free(LineCoverage *coverage);

// False for code whose coverage says nothing of the run, by those rules.
bool coverage_is_relevant(const Coverage *coverage, const ContractCoverage *item);

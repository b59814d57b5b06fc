// What a run did and found. Each kind of output is written from this. Hand a function only the part that it uses.
#pragma once

#include "report/checklist.h"
#include "report/findings.h"
#include "report/statistics.h"

typedef struct Report {
    Checklist checklist;
    Statistics statistics;
    Findings findings;
} Report;

void report_free(Report *report);

typedef struct Coverages {
    const ContractCoverage **items;
    size_t count;
} Coverages;

// The contracts whose code ran, the subjects' own first.
Coverages report_coverages(const Report *report, Arena *arena);

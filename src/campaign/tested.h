// Accounts for all that a subject was to test: each contract, property and test was tested, or is named as left out by
// the user's choice, or keeps the run from passing.
#pragma once

#include "report/report.h"

// False if nothing that is looked for could ever show in it, so that a search would pass whatever the code does.
MUST_USE bool tested_for_something(const Subject *subject, Kinds kinds, Error *error);

typedef VECTOR(const SearchResults *) Searches;

// What the searches of one subject did together.
typedef struct Testing {
    const Attempt *attempt;
    Searches searches;
    const Tally *tallies; // by function id
    const char *why_idle; // if no target was called
    const Findings *findings;
} Testing;

// True if the subject has a finding above `info`.
bool tested_by_findings(const Findings *findings, const Subject *subject);

// Notes on the checklist each part that went untested. False if the subject as a whole did, or something voids its
// verdict.
MUST_USE bool tested_account(Checklist *checklist, const Testing *testing, Error *error);

// Notes as untested each target that never succeeded.
void tested_require_success(Checklist *checklist, const Statistics *statistics);

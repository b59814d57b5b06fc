// Whether a subject was really tested. A run in which nothing worked must not pass as clean.
#pragma once

#include "report/report.h"

// False if nothing that is looked for could ever show in it, so that a search would pass whatever the code does.
MUST_USE bool tested_for_something(const Subject *subject, Kinds kinds, Error *error);

// True if it has a finding above `info`.
bool tested_by_findings(const Report *report, const Subject *subject);

// True if one of the targets that can change state succeeded, or any at all if none can. Otherwise the error says why,
// with `why_idle` as the cause if no target was called.
MUST_USE bool tested_by_calls(const Subject *subject, const Tally *tallies, const char *why_idle, Error *error);

typedef VECTOR(const SearchResults *) Searches;

// Warns of what the searches could not run or finish. False if that voids their verdict.
MUST_USE bool tested_despite_gaps(const Report *report, const Subject *subject, Searches searches, Error *error);

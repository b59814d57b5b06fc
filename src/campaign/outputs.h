// The files that a run leaves in --out for people and for other programs to read.
#pragma once

#include "report/report.h"

// Removes an earlier run's reports, unless another run has the folder. Findings, their tests and the corpus stay.
MUST_USE bool outputs_remove(const char *out, Error *error);

// The report must be sorted. Each finding's entry is told where its test is.
// A test takes a replay, so a run that `is_timed` writes none for a long finding.
MUST_USE bool outputs_write(Report *report, bool is_timed, Error *error);

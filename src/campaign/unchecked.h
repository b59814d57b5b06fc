// Accounts for what no subject was to test, once all have run.
#pragma once

#include "report/checklist.h"
#include "sandbox/coverage.h"

// Notes the functions that are named like checks and that no subject's rules make one, and those that a filter lists in
// vain. If the run is for the whole project, also notes its contracts that never ran.
void unchecked_note(Checklist *checklist, const Coverage *coverage, bool is_whole);

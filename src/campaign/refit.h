// Fits a saved finding to today's code, which may have other functions, other contracts, and other addresses.
#pragma once

#include "campaign/finding_file.h"

typedef enum Refit {
    REFIT_RUNS,
    REFIT_GONE,  // what it calls was removed
    REFIT_FAILS, // it cannot be run, so nothing is known
} Refit;

// Gives its sequence, in the file's arena, and its entry function. For the other two results, the error says why.
MUST_USE Refit refit(FindingFile *file, Runner *runner, Sequence *sequence, const Function **entry, Error *error);

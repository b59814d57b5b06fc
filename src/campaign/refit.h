// Fits what was stored to today's code, which may have other functions, other contracts, and other addresses.
#pragma once

#include "campaign/finding_file.h"

typedef enum Refit {
    REFIT_RUNS,
    REFIT_GONE,  // what it calls was removed
    REFIT_FAILS, // it cannot be run, so nothing is known
} Refit;

// Gives a finding's sequence, in the file's arena, and its entry function. For the other two results, the error says
// why.
MUST_USE Refit refit(FindingFile *file, Runner *runner, Sequence *sequence, const Function **entry, Error *error);

// The same for a line of a whole project's corpus. False if it calls what today's code does not have.
MUST_USE bool refit_calls(Arena *arena, Runner *runner, Sequence *sequence, const json_t *calls);

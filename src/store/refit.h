// Fits what was stored to today's code and rules, which may have other functions, contracts and addresses.
#pragma once

#include "proof/replayer.h"
#include "store/finding_file.h"

typedef enum Refit {
    REFIT_RUNS,
    REFIT_GONE,  // the function at fault was removed, and nothing took its place
    REFIT_FAILS, // it cannot be run to its end, or the rules no longer allow it, so nothing is known
} Refit;

// Gives a finding's sequence, in the file's arena, and its entry function. For the other two results, the error says
// why.
MUST_USE Refit refit(FindingFile *file, Runner *runner, Sequence *sequence, const Function **entry, Error *error);

// Runs that sequence in the replayer. Null with an empty error if it ran to its end and did not show.
Finding *refit_reproduce(FindingFile *file, Replayer *replayer, Sequence sequence, const Function *entry, Error *error);

// For a line of an audit's corpus that starts with other deployments than today's. False if it cannot be fitted.
MUST_USE bool refit_line(Arena *arena, Runner *runner, Sequence *sequence);

// For a line that ran with the actors of the first runner: gives their parts to those of the second, and follows the
// contracts that they make. False if it cannot be fitted.
MUST_USE bool refit_actors(Arena *arena, Runner *then, Runner *today, Sequence *sequence);

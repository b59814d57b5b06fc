// Runs calls that come from elsewhere, one by one, as today's code and rules would have them: its contracts may have
// moved, and another tool or an earlier release may have waited longer at once than the rules allow.
#pragma once

#include "sandbox/relocate.h"
#include "sandbox/runner.h"

// The calls that ran are the runner's. What they point to is in the arena.
typedef struct Fitter {
    Arena *arena;
    Runner *runner;
    Creations once; // what the calls created when they first ran
    Relocations moves;
    size_t fixed_moves; // the first so many are not worked out again after each call
    Outcome outcome;    // of the latest call
} Fitter;

// Starts the runner again. The lists say where the set-up's contracts, and the calls' own, once were.
Fitter fitter_start(Arena *arena, Runner *runner, Creations set_up, Creations once);
void fitter_free(Fitter *fitter);

// Null if the call ran, or has no contract to go to any more. Otherwise the rule that it breaks.
const char *fitter_run(Fitter *fitter, Call call);

// Lets this much time pass, as far as the rules allow, with calls that change nothing.
void fitter_wait(Fitter *fitter, uint32_t seconds, uint32_t blocks);

// The next of the subject's deployments with zeros, apart from the contracts that it asks for. The second runs it.
Call fitter_plain_deployment(const Fitter *fitter);
void fitter_deploy_plainly(Fitter *fitter);

// Whether a sequence obeys the subject's rules. The search asks before each call that it runs, and so does the proof of
// each finding, so it does not matter who made the sequence: a mutator, the solver, a model, a peer or an earlier run.
#pragma once

#include "sandbox/runner.h"

// Null if the call may come next in the runner's sequence. Otherwise the rule that it breaks, as a phrase that follows
// the call's name: "is no target".
const char *rule_broken_by(const Runner *runner, const Call *call);

// Runs a sequence from its start, up to the first call that breaks a rule, and gives that rule; or else null.
const char *rule_broken_in(Runner *runner, Sequence sequence);

// True if the rules let this account send calls.
bool rule_allows_sender(Sandbox *sandbox, Address sender);

// False if this next deployment passes an address without code where the real contract is at hand, as a mutation may.
// The search leaves those out.
bool rule_is_wired(const Runner *runner, const Call *call);

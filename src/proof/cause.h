// Whether two findings have one cause, so that a user needs only one of them.
#pragma once

#include "proof/finding.h"

// True for one key, for one rule of a kind that is of a contract, and for a user's loss that needs every function that
// a theft does, or only its culprit. In a system of contracts it is also true for one rule at one site, for two thefts
// of which one needs every function that the other does, and for thefts and losses that all need a donation to one
// contract.
bool findings_have_one_cause(const Finding *a, const Finding *b);

// Of two such, true if the first is the better witness: it ranks higher, is a theft, is in the user's own code, takes
// far more, or needs fewer functions.
bool finding_is_better(const Finding *finding, const Finding *known);

// Whether two findings have one cause, so that a user needs only one of them.
#pragma once

#include "proof/finding.h"

// True for one key. So it is for a kind that is of a contract, under one rule; for two thefts from a system of
// contracts, if one needs every function that the other does; and for a user's loss that needs those of a theft.
bool findings_have_one_cause(const Finding *a, const Finding *b);

// Of two such, true if the first is the better witness: it ranks higher, takes far more, or needs fewer functions.
bool finding_is_better(const Finding *finding, const Finding *known);

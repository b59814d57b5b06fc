// The bounds of a function that has never succeeded, by the names and types of its parameters.
#pragma once

#include "harness/write/binder.h"
#include "harness/write/bounds.h"

// They are in the harness's arena.
CallBounds guess_bounds(Binder *binder, Target target);

// What users would allow the contract at this address to take: the tokens that it knows of, or else the only few.
void guess_approvals(CallBounds *bounds, Binder *binder, Address spender);

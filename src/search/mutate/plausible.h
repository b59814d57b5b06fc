// Calls as a person would make them: for itself, with tokens that it holds, in amounts that it can afford. They go by
// the names of parameters, by calls that have worked, and by the generator's means.
#pragma once

#include "search/mutate/generator.h"

// A call of the target's. Amounts are often recipes.
Call plausible_call(Generator *gen, const Target *target, Address sender, bool is_relayed);

// Gives the call new arguments, in which `bytes` are calls that fit the address beside them, or encoded values. False
// if it takes no `bytes`.
bool plausible_payload(Generator *gen, Call *call);

// The calldata of some call for this one's target to make on the attacker's behalf.
Bytes plausible_inner_call(Generator *gen, const Call *call);

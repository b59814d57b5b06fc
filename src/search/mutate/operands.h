// Copies what a comparison wanted into the input that it got.
#pragma once

#include "search/mutate/mutators.h"

// Finds one operand of the comparison among the draft's inputs, and puts the other there. False if neither is there.
bool operands_copy(Generator *gen, Draft *draft, const Comparison *comparison);

// The same for a call that is to come next in the runner. False also if it would take another sender.
bool operands_copy_to_next(Generator *gen, Call *call, const Comparison *comparison);

// True if the call has been seen to read this input, which is a number or an address of its own choosing.
bool operands_may_come_from(const Generator *gen, const Call *call, const Input *input);

// Writes what a recipe comes to into a call. The call must be a deep copy that nothing else shares. A recipe whose
// place lies outside the arguments has no effect.
#pragma once

#include "evm/signature.h"
#include "subject/call.h"

// The share of a whole, or the nearest number that the input can hold.
void recipe_write_share(Call *call, const Recipe *recipe, Word whole);

void recipe_write_signature(const Call *call, const Recipe *recipe, Signature signature);

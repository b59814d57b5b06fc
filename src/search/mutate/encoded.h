// Data for a fallback function that decodes it, though the ABI says nothing of how.
#pragma once

#include "search/mutate/generator.h"

// A few numbers and addresses, with or without a selector before them.
Bytes encoded_any(Generator *gen, const Call *call);

// The call's data with one word changed, as a number or an address. It must have a word.
Bytes encoded_changed(Generator *gen, const Call *call);

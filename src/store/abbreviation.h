// A shorter form for a list of calls in JSON, for the corpus of a large project. A call leaves out the contract, target
// and sender that it shares with the one before, and gives its data as words without their leading zeros.
#pragma once

#include <jansson.h>

#include "base/common.h"

// Each changes the calls in place.
void calls_abbreviate(json_t *calls);
// False if the words are damaged.
MUST_USE bool calls_expand(json_t *calls);

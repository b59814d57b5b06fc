// Picks inputs: from the code's constants, from comparisons, return data and storage, from the calls so far, and from
// the edges of each type.
#pragma once

#include "search/mutate/generator.h"

// A number that fits in this many bits.
Word values_number(Generator *gen, unsigned bits);

// An amount that any actor can pay.
Word values_ether(Generator *gen);

// An address for this call's sender to name.
Address values_address(Generator *gen, const Call *call);

// One of the contracts that the parameter asks for, by its type or name; or null.
const Instance *values_partner(Generator *gen, const Call *call, const AbiType *parameter);

// A valid word of a scalar type.
Word values_scalar(Generator *gen, const Call *call, const AbiType *type);

// A word near this one, or made from it.
Word values_nudge(Generator *gen, Word word, unsigned bits);

// A length for an array or a string.
size_t values_length(Generator *gen);

// A delay up to the limit: often a round time, or one that the code mentions.
uint32_t values_delay(Generator *gen, uint32_t limit);

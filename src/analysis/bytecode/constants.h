// The numbers that a contract's code mentions.
#pragma once

#include "base/vector.h"
#include "evm/code.h"

typedef VECTOR(Word) Words;

// Adds what the code pushes, leaving out jump labels and the dispatcher's selectors, and with the optimiser's
// spellings of a long constant (a shift, a NOT) worked out. A value may be added more than once.
void constants_collect(Words *constants, const Code *code);

// True if one of those holds the selector, as when the code itself makes such a call.
bool constants_hold_selector(const Code *code, uint32_t selector);

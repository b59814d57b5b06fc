// For one operation: what an operand would have to be for it to give a wanted result.
#pragma once

#include "base/random.h"
#include "solver/node.h"

// A value, of which only the low bits matter.
typedef struct Wish {
    Word value;
    unsigned bits;
} Wish;

// The other operands stay as they are. Where several values would do it picks one, and where none would, a near one.
Wish inverse_of(Random *random, const Node *node, size_t side, Wish result);

// From 0 to the limit: at one of its ends, near one, or anywhere.
Word inverse_any_up_to(Random *random, Word limit);

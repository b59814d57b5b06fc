// What the source says of an arithmetic instruction.
#pragma once

#include "project/source.h"

typedef enum Authorship {
    ARITHMETIC_UNKNOWN,   // there is no source or no syntax tree, or the source map does not tell, as via IR
    ARITHMETIC_WRITTEN,   // the user's +, -, *, ++, --, += and so on, in Solidity
    ARITHMETIC_ASSEMBLY,  // in an inline assembly block
    ARITHMETIC_GENERATED, // the compiler's own, for something that is not arithmetic in the source
} Authorship;

typedef struct Arithmetic {
    Authorship authorship;
    unsigned bits; // of its type, if it is written
    bool is_signed;
} Arithmetic;

// `opcode` is ADD, SUB or MUL, and the span is the instruction's.
Arithmetic arithmetic_at(Span span, uint8_t opcode);

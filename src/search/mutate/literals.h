// The strings that a contract's code mentions, each with its hash: code often compares only that.
#pragma once

#include "analysis/layout/preimages.h"
#include "project/contract.h"

typedef struct Literals {
    Preimages texts;
    Map sources; // that have been read
} Literals;

// Adds those in the user's sources that the contract was built from, except imports and the messages of errors.
void literals_read_contract(Literals *literals, const Contract *contract);

// Adds a constant of the code, if it is text as the compiler pushes it: at the left of a word.
void literals_note_constant(Literals *literals, Word constant);

void literals_free(Literals *literals);

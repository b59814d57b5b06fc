// The numbers in a sequence that the search may set, wherever in a call each is kept.
#pragma once

#include "search/searcher.h"

typedef enum InputKind {
    INPUT_ARGUMENT,
    INPUT_VALUE,
    INPUT_TIME_DELAY,
    INPUT_BLOCK_DELAY,
    INPUT_REPLY, // the word of a reply that returns data
} InputKind;

typedef struct Input {
    InputKind kind;
    uint32_t call;
    uint32_t place;      // an argument's offset, or a reply's index
    const AbiType *type; // of an argument
} Input;

typedef struct Inputs {
    Input *items;
    size_t count;
} Inputs;

// Those of one call, in the scratch arena.
Inputs inputs_of(Search *search, Sequence sequence, size_t index);

Word input_get(Sequence sequence, const Input *input);

// False, changing nothing, if the input cannot hold the word.
bool input_set(Search *search, Sequence sequence, const Input *input, Word word);

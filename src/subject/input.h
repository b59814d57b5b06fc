// The things in a sequence that can be set, each by its path. Mutation, operand copying, the solver and shrinking all
// go through these, so a new kind of input is added here, once.
#pragma once

#include "subject/arguments.h"

typedef enum InputKind {
    INPUT_ARGUMENT, // a scalar or a byte string, also of an inner call
    INPUT_REPLY,    // the word of a reply that returns data
    INPUT_VALUE,

    // Only a transaction has the rest: a call within a reply does not.
    INPUT_SENDER,
    INPUT_TIME_DELAY,
    INPUT_BLOCK_DELAY,

    // These are listed only where they are in use.
    INPUT_FORCED_ETHER,
    INPUT_LOAN,
    INPUT_GAS,
    INPUT_RANDOMNESS,
    INPUT_START_TIME,
    INPUT_START_BLOCK,
    INPUT_KIND_COUNT,
} InputKind;

typedef struct Input {
    uint32_t call; // in the sequence
    uint32_t node; // in that call's tree
    InputKind kind;
    uint32_t place; // an argument's offset, or a reply's index
    uint32_t size;  // an argument's, in bytes
    const AbiType *type;
} Input;

typedef struct Inputs {
    Input *items;
    size_t count, capacity;
    AbiLeaves leaves;
} Inputs;

// Replaces the list with the inputs of one call and all within it, of the kinds up to `last`. That is at least
// INPUT_VALUE. A signature that a recipe makes is not among them.
void inputs_list(Inputs *inputs, const Subject *subject, Sequence sequence, size_t index, InputKind last);

// The same with only the call's own arguments, as if it were the first of a sequence. Returns how many there are.
size_t inputs_list_arguments(Inputs *inputs, const Subject *subject, const Call *call);

void inputs_free(Inputs *inputs);

// One of a transaction's own, other than an argument or a reply.
Input input_of_kind(size_t call, InputKind kind);

// Of a byte string, the first 32 bytes. Where a recipe gives the input, it is what that once came to.
Word input_get(Sequence sequence, const Input *input);

// Sets it to the nearest word that its type allows, in place of any recipe. A new address takes over the old one's
// replies. False, changing nothing, for a wait or an amount of ether that is beyond all bounds.
bool input_set(Arena *arena, Sequence sequence, const Input *input, Word word);

// Has an argument, or the value, worked out when the call runs.
void input_set_recipe(Arena *arena, Sequence sequence, const Input *input, Recipe recipe);

// True if the input, of that list, is 65 bytes, or the first of v, r and s.
bool input_starts_signature(const Inputs *inputs, const Input *input);

// Has the call's sender sign there.
void input_set_signature(Arena *arena, Call *call, const Input *input);

// Puts one account in another's place, wherever the call and those within it give an address.
void inputs_rename(Arena *arena, const Subject *subject, Call *call, Address from, Address to);

// The inputs that a problem may set, and which of them each expression depends on.
#pragma once

#include "abi/value.h"
#include "solver/problem.h"
#include "subject/input.h"

typedef struct Unknown {
    Input input;  // its type is not set
    AbiType type; // which words are valid; part of a byte string is a bytesN
    Word value;   // in the trace
    Word most;    // that the rules allow
} Unknown;

enum { UNKNOWN_LIMIT = 64 };

// A bit for each index in `Unknowns`.
typedef uint64_t UnknownSet;

enum { FREE_LIMIT = 20 }; // of unknowns in one query

// Points `index` at each member in turn.
#define FOR_EACH_UNKNOWN(index, set)                                                                   \
    for (UnknownSet left_ = (set), index; left_ && (index = (UnknownSet)__builtin_ctzll(left_), true); \
         left_ &= left_ - 1)

typedef struct Unknowns {
    const Problem *problem;
    Unknown items[UNKNOWN_LIMIT]; // in the order met; inputs met after it is full stay as they are
    size_t count;
    UnknownSet delays, senders;
    UnknownSet lengths; // of arrays and byte strings: an argument's word that cannot be set in place
    Map sets;           // by expression
    Inputs inputs;
} Unknowns;

void unknowns_free(Unknowns *unknowns);

// For a reading of the clock, that is the delay before its own call.
UnknownSet unknowns_in(Unknowns *unknowns, const Expr *expr);

// The two sides of a test for equality of hashes, as their words. A hash is otherwise taken as a constant.
typedef struct HashEquation {
    const Expr *hash;
    const Expr *other; // another hash of as many bytes, or null
    Bytes preimage;    // of the other side, if that is not a traced hash
} HashEquation;

bool unknowns_hash_equation(const Unknowns *unknowns, const Expr *expr, HashEquation *equation);

// Past what only passes a word along.
const Expr *unknowns_origin(const Expr *expr);

// A copy of the problem's sequence, and the way to write a value into one.
Sequence unknowns_copy_sequence(const Unknowns *unknowns, Arena *arena);
void unknown_set(const Unknown *unknown, Arena *arena, Sequence sequence, Word value);

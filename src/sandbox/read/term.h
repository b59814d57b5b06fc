// What a formula, or a part of one, comes to. A term is an AbiValue whose leaves may also say how to work them out
// afresh whenever the call runs: as a share, or as a signature. Encoding turns those into recipes.
#pragma once

#include "abi/value.h"
#include "subject/call.h"

typedef AbiValue Term;

// Bytes, with recipes whose places are offsets in them.
typedef struct Encoded {
    Bytes data;
    Recipes recipes;
} Encoded;

// The type is spelled as in a signature, and must be valid.
Term term_of_word(Arena *arena, const char *type, Word word);
Term term_of_bytes(Arena *arena, const char *type, Encoded encoded);

// Digits after 0x: a number where one is wanted, and else those bytes.
Term term_of_hex(Arena *arena, Bytes bytes);

// The 65 bytes, which convert to any of v, r and s.
Term term_of_signature(Arena *arena);

// A tuple, or an array of the first item's type.
MUST_USE bool term_of_items(Arena *arena, Term *term, Term *items, size_t count, bool is_array, Error *error);

// Notes that an unsigned number is the whole of what this recipe reads. Any other term is left as it is.
void term_set_source(Arena *arena, Term *term, Recipe recipe);

// The recipe that always gives what the number was worked out as; null if there is none.
const Recipe *term_share(const Term *term);

// Fails for a value that the type cannot hold, unless it is a cast, which cuts it as Solidity does.
MUST_USE bool term_convert(Arena *arena, Term *term, const AbiType *type, bool is_cast, Error *error);

#define TERM_TOO_LARGE "a result is too large for 256 bits"

// One of + - * / %, or ^ for a power. Nothing wraps: it fails for a result that is neither a uint256 nor an int256.
MUST_USE bool term_compute(Arena *arena, Term *left, char symbol, Term right, Error *error);

// True for the one exception, 2**256, which lets 2**256 - 1 be written. Only term_compute() may be given that.
bool term_is_beyond(const Term *term);

// The items of a tuple, as abi.encode() gives them after a prefix, and as abi.encodePacked() does.
MUST_USE bool term_encode(Arena *arena, Encoded *encoded, Bytes prefix, const Term *tuple, Error *error);
MUST_USE bool term_pack(Arena *arena, Encoded *encoded, const Term *tuple, Error *error);

// True if some of the bytes are a signature, and so not known yet.
bool encoded_has_signature(Encoded encoded);
bool term_has_signature(const Term *leaf);

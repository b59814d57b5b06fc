// Expressions and statements, read from the tokens of the function that they are in.
#pragma once

#include "analysis/source/bodies.h"

// The tokens from `first` up to, not including, `end`.
typedef struct Phrase {
    const Body *body;
    size_t first, end;
} Phrase;

// The span must be in the body.
Phrase phrase_of(const Body *body, Span span);

// It must not be empty.
Span phrase_span(Phrase phrase);

// By its place after the phrase's first, which may lie outside the phrase. Empty outside the body.
Token phrase_token(Phrase phrase, ptrdiff_t place);

static inline ptrdiff_t phrase_length(Phrase phrase) {
    return (ptrdiff_t)(phrase.end - phrase.first);
}

bool phrases_equal(Phrase a, Phrase b);

// As safe text on one line, without comments.
const char *phrase_text(Arena *arena, Phrase phrase);

// True if it is an expression that makes a statement by itself.
bool phrase_is_statement(Phrase phrase);

// An expression, split at the binary operator that is applied last. A conditional is split at its `?`.
typedef struct Operation {
    Token symbol; // empty if there is none
    Phrase left, right;
} Operation;

Operation phrase_operation(Phrase phrase);

// What an `if`, a loop, a `require` or an `assert` tests, or the `if` that guards a `revert`. Else it is empty.
Phrase phrase_condition(Phrase phrase);

// The index of the first of these tokens that is in none of the phrase's own brackets, or else its end.
size_t phrase_find(Phrase phrase, const char *tokens);

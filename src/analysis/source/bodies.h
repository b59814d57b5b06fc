// The functions and modifiers of a source file, read from its text: a dependency, and much of a large project, has no
// AST.
#pragma once

#include "base/map.h"
#include "project/solidity/lexer.h"
#include "project/source.h"

typedef struct Body {
    const Source *source;
    Token name;
    const Token *tokens; // from its keyword to its closing brace; two empty ones follow, for looking ahead
    size_t count;
    size_t opening; // the index of its opening brace
} Body;

// In the order of the text.
typedef struct Bodies {
    const Body *items;
    size_t count;
} Bodies;

Bodies bodies_read(Arena *arena, const Source *source);

// The same, read into the arena only once, and remembered in the map.
Bodies bodies_of(Arena *arena, Map *by_source, const Source *source);

// The one among those that holds the span, or null.
const Body *bodies_find(Arena *arena, Map *by_source, Span span);

// True if the span is the whole of the body.
static inline bool body_is(const Body *body, Span span) {
    return span_text(span).data == (const uint8_t *)body->tokens->start;
}

// The index of the bracket that closes the one at this index; for any other token, its own.
size_t body_closing(const Body *body, size_t index);

// The token at an offset in the body, or else the next.
const Token *body_token_at(const Body *body, uint32_t offset);

// The first token after `from` that calls this name, or uses it as a modifier; 0 if there is none. `from` may be 0.
size_t body_next_call(const Body *body, Token name, size_t from);

// The offset of the brace that closes the innermost block around this one.
uint32_t body_end_of_block(const Body *body, uint32_t offset);

// The text of such a call, with its arguments.
Span body_call_span(const Body *body, size_t call);

// True if the function is an assertion helper: it does nothing but make this call, which fails, on a condition that its
// caller gives it. `reads_state` tells whether it was seen to read anything but its arguments.
bool body_only_asserts(const Body *body, size_t call, bool reads_state);

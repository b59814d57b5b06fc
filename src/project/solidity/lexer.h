// Solidity text as tokens, without its blanks and comments. Any text that ends in a NUL is accepted.
#pragma once

#include "base/text.h"

// A word, a string with its quotes, or one other character. Empty at the end of the text.
typedef struct Token {
    const char *start;
    size_t length;
} Token;

// The first of a text is the one after (Token){text, 0}.
Token token_after(Token token);

static inline Token token_of(const char *text) {
    return (Token){text, strlen(text)};
}

static inline bool token_equal(Token a, Token b) {
    return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

static inline bool token_is(Token token, const char *text) {
    return token_equal(token, token_of(text));
}

// Each of the words has a space on either side: " if while ".
bool token_is_among(Token token, const char *words);

// 1 for a bracket that opens, -1 for one that closes, and else 0.
static inline int token_nesting(Token token) {
    return token.length == 1 ? !!strchr("([{", *token.start) - !!strchr(")]}", *token.start) : 0;
}

static inline bool is_quote(char character) {
    return character == '"' || character == '\'';
}

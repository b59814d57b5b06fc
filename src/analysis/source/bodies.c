#include "analysis/source/bodies.h"

#include <ctype.h>

#include "base/vector.h"

// Reads from a keyword to the end of its declaration. Without a body, that is a semicolon or a bracket that it is
// inside.
static Body read_body(Arena *arena, const Source *source, Token *token) {
    VECTOR(Token) tokens = {0};
    Body body = {source, .name = token_is_among(*token, " function modifier ") ? token_after(*token) : *token};
    for (int depth = 0; token->length && depth >= 0; *token = token_after(*token)) {
        if (!depth && token_is(*token, ";")) break;
        if (!depth && token_is(*token, "{")) body.opening = tokens.count;
        vector_push(&tokens, *token);
        depth += token_nesting(*token);
        if (!depth && body.opening) break;
    }
    body.count = tokens.count;
    vector_push(&tokens, token_of(""));
    vector_push(&tokens, token_of(""));
    body.tokens = ARENA_COPY_ITEMS(arena, tokens);
    vector_free(&tokens);
    return body;
}

Bodies bodies_read(Arena *arena, const Source *source) {
    VECTOR(Body) found = {0};
    for (Token token = token_after((Token){(const char *)source->text.data, 0}); token.length;
         token = token_after(token)) {
        if (!token_is_among(token, " function modifier constructor fallback receive ")) continue;
        Body body = read_body(arena, source, &token);
        if (body.opening) vector_push(&found, body);
    }
    Bodies bodies = {ARENA_COPY_ITEMS(arena, found), found.count};
    vector_free(&found);
    return bodies;
}

static uint32_t offset_of(const Body *body, size_t index) {
    return (uint32_t)(body->tokens[index].start - (const char *)body->source->text.data);
}

// The one that holds the span, or null.
static const Body *bodies_around(Bodies bodies, Span span) {
    size_t low = 0, high = bodies.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const Body *body = &bodies.items[middle];
        if (span.offset < offset_of(body, 0))
            high = middle;
        else if (span.offset > offset_of(body, body->count - 1))
            low = middle + 1;
        else
            return body;
    }
    return NULL;
}

Bodies bodies_of(Arena *arena, Map *by_source, const Source *source) {
    MapValue *known = map_at(by_source, (uintptr_t)source);
    if (!known->pointer) {
        Bodies bodies = bodies_read(arena, source);
        known->pointer = arena_copy(arena, &bodies, sizeof bodies);
    }
    return *(const Bodies *)known->pointer;
}

const Body *bodies_find(Arena *arena, Map *by_source, Span span) {
    return span.source ? bodies_around(bodies_of(arena, by_source, span.source), span) : NULL;
}

size_t body_closing(const Body *body, size_t index) {
    for (int depth = token_nesting(body->tokens[index]); depth > 0 && index + 1 < body->count;)
        depth += token_nesting(body->tokens[++index]);
    return index;
}

const Token *body_token_at(const Body *body, uint32_t offset) {
    size_t low = 0, high = body->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (offset_of(body, middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &body->tokens[low];
}

uint32_t body_end_of_block(const Body *body, uint32_t offset) {
    size_t index = MAX((size_t)(body_token_at(body, offset) - body->tokens), body->opening + 1);
    while (index + 1 < body->count && !token_is(body->tokens[index], "}"))
        index = MIN(body_closing(body, index) + 1, body->count - 1);
    return offset_of(body, MIN(index, body->count - 1));
}

// With or without options in braces.
static bool is_called(const Body *body, size_t index) {
    return index + 1 < body->count && token_is_among(body->tokens[index + 1], " ( { ");
}

size_t body_next_call(const Body *body, Token name, size_t from) {
    for (size_t i = MAX(from + 1, 2); i < body->count; i++)
        if (token_equal(body->tokens[i], name) && (i < body->opening || is_called(body, i))) return i;
    return 0;
}

static size_t end_of_call(const Body *body, size_t call) {
    size_t last = call;
    while (last + 1 != body->opening && is_called(body, last)) last = body_closing(body, last + 1);
    return last;
}

Span body_call_span(const Body *body, size_t call) {
    size_t first = call, last = end_of_call(body, call);
    while (first > 2 && token_is(body->tokens[first - 1], ".") && is_in_identifier(*body->tokens[first - 2].start))
        first -= 2;
    uint32_t offset = offset_of(body, first);
    return (Span){body->source, offset, offset_of(body, last) + (uint32_t)body->tokens[last].length - offset, '-'};
}

// Assertion helpers

// What a condition is made of, from the least to the most.
typedef enum Substance {
    SUBSTANCE_GIVEN,   // parameters
    SUBSTANCE_DERIVED, // local variables and calls too
    SUBSTANCE_OWN,     // a number, a constant or a state variable
} Substance;

static bool is_word(Token token) {
    return token.length && is_in_identifier(*token.start);
}

// The index at which the function declares this name, after a type or a location; 0 if it does not.
static size_t declaration_of(const Body *body, Token name) {
    for (size_t i = 3; i + 1 < body->count; i++) {
        Token before = body->tokens[i - 1];
        bool follows_type =
            (is_word(before) && !token_is_among(before, " else return delete ")) || token_is(before, "]");
        if (follows_type && token_equal(body->tokens[i], name) && token_is_among(body->tokens[i + 1], " , ) = ; "))
            return i;
    }
    return 0;
}

static Substance substance_of_word(const Body *body, size_t index) {
    Token token = body->tokens[index];
    if (!is_word(token) || token_is(body->tokens[index - 1], ".") || token_is_among(token, " 0 true false "))
        return SUBSTANCE_GIVEN;
    if (isdigit((unsigned char)*token.start)) return SUBSTANCE_OWN;
    size_t declaration = declaration_of(body, token);
    if (!declaration) return token_is_among(body->tokens[index + 1], " ( . ") ? SUBSTANCE_DERIVED : SUBSTANCE_OWN;
    return declaration < body->opening ? SUBSTANCE_GIVEN : SUBSTANCE_DERIVED;
}

// Of the call's arguments, and of the condition of each `if` before it, with the first values of their local variables.
static Substance substance_of_check(const Body *body, size_t call) {
    Substance most = SUBSTANCE_GIVEN;
    for (size_t head = body->opening; head <= call; head++) {
        if (head != call && !token_is(body->tokens[head], "if")) continue;
        for (size_t i = head + 1, end = body_closing(body, i); i < end; i++) {
            most = MAX(most, substance_of_word(body, i));
            size_t local = is_word(body->tokens[i]) ? declaration_of(body, body->tokens[i]) : 0;
            for (size_t j = local + 1; local > body->opening && j < i && !token_is(body->tokens[j], ";"); j++)
                most = MAX(most, substance_of_word(body, j));
        }
    }
    return most;
}

// The index of the last token of the statement that starts here, with all its branches.
static size_t end_of_statement(const Body *body, size_t index) {
    for (; index + 1 < body->count; index++) {
        bool is_block = token_is(body->tokens[index], "{");
        index = body_closing(body, index);
        if (index + 1 == body->count) break;
        if ((is_block || token_is(body->tokens[index], ";")) && !token_is(body->tokens[index + 1], "else")) break;
    }
    return index;
}

// True if it logs, leaves early, or gives a local variable its value.
static bool only_prepares(const Body *body, size_t first, size_t last) {
    for (size_t i = first; i <= last; i++) {
        if (token_is_among(body->tokens[i], " emit return ")) return true;
        if (token_is(body->tokens[i], "=") && is_word(body->tokens[i - 1]) && !token_is(body->tokens[i + 1], "="))
            return declaration_of(body, body->tokens[i - 1]);
    }
    return false;
}

bool body_only_asserts(const Body *body, size_t call, bool reads_state) {
    if (call < body->opening || !token_is(body->tokens[0], "function")) return false;
    size_t end_of_parameters = body_closing(body, 2), parameters = end_of_parameters > 3;
    bool takes_verdict = false; // or the message for one
    for (size_t i = 2; i < body->opening; i++) {
        if (token_is(body->tokens[i], "returns")) return false;
        parameters += i < end_of_parameters && token_is(body->tokens[i], ",");
        takes_verdict |= token_is_among(body->tokens[i], " bool string ");
    }
    // A function that is told what to say may also count or print. Any other must be this one check.
    size_t first = body->opening + 1, last = end_of_statement(body, first);
    for (size_t earlier = body_next_call(body, body->tokens[call], 0); last < call;
         last = end_of_statement(body, first)) {
        if (earlier <= last || (!takes_verdict && !only_prepares(body, first, last))) return false;
        first = last + 1;
    }
    if (last + 2 < body->count) return false;
    Substance substance = substance_of_check(body, call);
    return substance == SUBSTANCE_GIVEN || (substance == SUBSTANCE_DERIVED && !reads_state && parameters > 1);
}

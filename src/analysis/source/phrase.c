#include "analysis/source/phrase.h"

Phrase phrase_of(const Body *body, Span span) {
    Phrase phrase = {body, (size_t)(body_token_at(body, span.offset) - body->tokens), 0};
    const Token *after = body_token_at(body, span.offset + span.length);
    bool is_within = after->start < (const char *)span.source->text.data + span.offset + span.length;
    phrase.end = (size_t)(after - body->tokens) + is_within;
    return phrase;
}

Span phrase_span(Phrase phrase) {
    const Source *source = phrase.body->source;
    const char *start = phrase.body->tokens[phrase.first].start;
    Token last = phrase.body->tokens[phrase.end - 1];
    return (Span){source, (uint32_t)(start - (const char *)source->text.data),
                  (uint32_t)(last.start + last.length - start), '-'};
}

Token phrase_token(Phrase phrase, ptrdiff_t place) {
    size_t index = phrase.first + (size_t)place;
    return index < phrase.body->count ? phrase.body->tokens[index] : token_of("");
}

bool phrases_equal(Phrase a, Phrase b) {
    bool are_equal = phrase_length(a) == phrase_length(b);
    for (ptrdiff_t i = 0; are_equal && i < phrase_length(a); i++)
        are_equal = token_equal(phrase_token(a, i), phrase_token(b, i));
    return are_equal;
}

static bool are_adjacent(Token a, Token b) {
    return a.start + a.length == b.start;
}

const char *phrase_text(Arena *arena, Phrase phrase) {
    Text text = {0};
    for (ptrdiff_t i = 0; i < phrase_length(phrase); i++) {
        Token token = phrase_token(phrase, i), before = phrase_token(phrase, i - 1);
        if (i && !are_adjacent(before, token) && !token_is(before, "(") && !token_is(token, ")")) text_add(&text, " ");
        text_add_escaped(&text, (Bytes){(const uint8_t *)token.start, token.length}, "");
    }
    return text_finish(&text, arena);
}

bool phrase_is_statement(Phrase phrase) {
    return token_is_among(phrase_token(phrase, -1), " ; { } ) else ") &&
           token_is(phrase_token(phrase, phrase_length(phrase)), ";");
}

size_t phrase_find(Phrase phrase, const char *tokens) {
    size_t index = phrase.first;
    while (index < phrase.end && !token_is_among(phrase.body->tokens[index], tokens))
        index = body_closing(phrase.body, index) + 1;
    return MIN(index, phrase.end);
}

// The loosest first. Those of the first level group from the right.
static const char *const LEVELS[] = {" = += -= *= /= %= |= &= ^= <<= >>= ? ",
                                     " || ",
                                     " && ",
                                     " == != ",
                                     " < > <= >= ",
                                     " | ",
                                     " ^ ",
                                     " & ",
                                     " << >> ",
                                     " + - ",
                                     " * / % ",
                                     " ** "};

static size_t level_of(Token symbol) {
    size_t level = 0;
    while (level < COUNT_OF(LEVELS) && !token_is_among(symbol, LEVELS[level])) level++;
    return level;
}

// The longest operator that starts with this token, each of whose characters is a token. Else the token itself.
static Token symbol_at(Token token) {
    if (token.length != 1) return token;
    for (size_t length = strspn(token.start, "=+-*/%|&^<>!"); length > 1; length--) {
        Token symbol = {token.start, length};
        if (level_of(symbol) < COUNT_OF(LEVELS) || token_is_among(symbol, " ++ -- ")) return symbol;
    }
    return token;
}

Operation phrase_operation(Phrase phrase) {
    const Body *body = phrase.body;
    Operation found = {token_of(""), phrase, {body, phrase.end, phrase.end}};
    size_t loosest = COUNT_OF(LEVELS);
    bool follows_operand = false;
    for (size_t i = phrase.first, next; i < phrase.end; i = next) {
        Token symbol = symbol_at(body->tokens[i]);
        size_t level = level_of(symbol);
        next = symbol.length > body->tokens[i].length ? i + symbol.length : body_closing(body, i) + 1;
        if (follows_operand && level < COUNT_OF(LEVELS) && level <= loosest && loosest) {
            found = (Operation){symbol, {body, phrase.first, i}, {body, next, phrase.end}};
            loosest = level;
        }
        if (!token_is_among(symbol, " ++ -- ")) follows_operand = level == COUNT_OF(LEVELS) && !token_is(symbol, ":");
    }
    return found;
}

// The index of the `if` whose body starts with this statement, or 0.
static size_t guard_of(Phrase statement) {
    const Body *body = statement.body;
    size_t closing = statement.first - 1 - token_is(phrase_token(statement, -1), "{");
    for (size_t i = closing; i > body->opening; i--)
        if (token_is(body->tokens[i], "if") && body_closing(body, i + 1) == closing) return i;
    return 0;
}

Phrase phrase_condition(Phrase phrase) {
    const Body *body = phrase.body;
    if (token_is(phrase_token(phrase, -1), "revert")) phrase.first--;
    if (token_is_among(phrase_token(phrase, 0), " revert throw ")) phrase.first = guard_of(phrase);
    if (!token_is_among(phrase_token(phrase, 0), " if while for require assert ") ||
        !token_is(phrase_token(phrase, 1), "("))
        return (Phrase){body, 0, 0};
    Phrase inside = {body, phrase.first + 2, body_closing(body, phrase.first + 1)};
    if (token_is(phrase_token(phrase, 0), "for")) inside.first = MIN(phrase_find(inside, " ; ") + 1, inside.end);
    inside.end = phrase_find(inside, " , ; ");
    return inside;
}

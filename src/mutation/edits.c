#include "mutation/edits.h"

#include <ctype.h>

static Span span_of_token(const Body *body, Token token) {
    return (Span){body->source, (uint32_t)(token.start - (const char *)body->source->text.data), (uint32_t)token.length,
                  '-'};
}

static const char *source_of(Arena *arena, Phrase phrase) {
    Bytes text = span_text(phrase_span(phrase));
    return arena_substring(arena, (const char *)text.data, text.size);
}

// In brackets, if any operator around it could split it.
static const char *operand_of(Arena *arena, Phrase phrase) {
    return arena_printf(arena, phrase_operation(phrase).symbol.length ? "(%s)" : "%s", source_of(arena, phrase));
}

// The other of its pair, or null.
static const char *twin_of(Token token, const char *const (*pairs)[2]) {
    for (; **pairs; pairs++)
        for (int side = 0; side < 2; side++)
            if (token_is(token, (*pairs)[side])) return (*pairs)[!side];
    return NULL;
}

Operation edit_operation(Phrase phrase) {
    bool is_statement =
        token_is_among(phrase_token(phrase, 0), " if for while do return emit try unchecked assembly { ");
    return is_statement || phrase.first <= phrase.body->opening ? (Operation){token_of(""), phrase, phrase}
                                                                : phrase_operation(phrase);
}

SourceEdit edit_operator(Operation operation) {
    static const char *const pairs[][2] = {{"<", "<="}, {">", ">="},  {"==", "!="}, {"+", "-"},
                                           {"*", "/"},  {"+=", "-="}, {"*=", "/="}, {0}};
    const char *twin = twin_of(operation.symbol, pairs);
    return twin ? (SourceEdit){span_of_token(operation.left.body, operation.symbol), twin} : (SourceEdit){0};
}

static bool has_call(Phrase phrase) {
    for (ptrdiff_t i = 0; i < phrase_length(phrase); i++) {
        Token token = phrase_token(phrase, i);
        bool is_type = isupper((unsigned char)*token.start) || token_is_among(token, " address payable type bool ") ||
                       string_starts_with(token.start, "uint") || string_starts_with(token.start, "bytes") ||
                       (string_starts_with(token.start, "int") && isdigit((unsigned char)token.start[3]));
        if ((is_in_identifier(*token.start) && !is_type && token_is(phrase_token(phrase, i + 1), "(")) ||
            string_starts_with(token.start, "++") || string_starts_with(token.start, "--"))
            return true;
    }
    return false;
}

static bool is_either(Operation comparison, Phrase phrase) {
    return phrases_equal(phrase, comparison.left) || phrases_equal(phrase, comparison.right);
}

// True if it is 0 wherever the two sides are equal.
static bool vanishes(Operation comparison, Phrase phrase) {
    Operation difference = phrase_operation(phrase);
    return (phrase_length(phrase) == 1 && token_is(phrase_token(phrase, 0), "0")) ||
           (token_is(difference.symbol, "-") && is_either(comparison, difference.left) &&
            is_either(comparison, difference.right));
}

// Up to the first of these tokens, or a bracket that closes around it.
static Phrase phrase_from(const Body *body, size_t first, const char *ends) {
    Phrase rest = {body, MIN(first, body->count), body->count};
    rest.end = phrase_find(rest, ends);
    return rest;
}

// The two differ only where the sides are equal, so it is enough that both ways then give the same.
bool edit_is_equivalent(Operation comparison) {
    Phrase whole = {comparison.left.body, comparison.left.first, comparison.right.end};
    const Body *body = whole.body;
    if (token_is_among(comparison.symbol, " == != ") || has_call(whole)) return false;
    bool is_bracketed = token_is(phrase_token(whole, -1), "(") && token_is(body->tokens[whole.end], ")");
    size_t next = whole.end + is_bracketed;
    Token before = phrase_token(whole, -1 - is_bracketed);
    if (token_is(body->tokens[next], "?") && !token_is_among(before, " & | ! ")) {
        Phrase one = phrase_from(body, next + 1, " : "), other = phrase_from(body, one.end + 1, " ; , ) ] } ");
        return (is_either(comparison, one) && is_either(comparison, other)) ||
               (vanishes(comparison, one) && vanishes(comparison, other));
    }
    // if (a > b) a = b;
    bool has_block = token_is(body->tokens[next], "{");
    Phrase statement = phrase_from(body, next + has_block, " ; ");
    Operation clamp = phrase_operation(statement);
    Phrase after = {body, statement.end + 1, body->count};
    return is_bracketed && token_is(before, "if") && token_is(clamp.symbol, "=") && is_either(comparison, clamp.left) &&
           is_either(comparison, clamp.right) && (!has_block || token_is(phrase_token(after, 0), "}")) &&
           !token_is(phrase_token(after, has_block), "else");
}

SourceEdit edit_division(Arena *arena, Operation operation) {
    Phrase whole = {operation.left.body, operation.left.first, operation.right.end};
    if (!token_is(operation.symbol, "/")) return (SourceEdit){0};
    const char *left = source_of(arena, operation.left), *right = source_of(arena, operation.right);
    return (SourceEdit){phrase_span(whole),
                        arena_printf(arena, "(%s / %s + (%s %% %s == 0 ? 0 : 1))", left, right, left, right)};
}

static const char *const DIRECTIONS[][2] = {{"Down", "Up"}, {"Floor", "Ceil"}, {"DOWN", "UP"}, {0}};

SourceEdit edit_rounding_mode(Phrase phrase) {
    ptrdiff_t last = phrase_length(phrase) - 1;
    const char *twin = last >= 2 && last <= 4 && token_is(phrase_token(phrase, last - 2), "Rounding")
                           ? twin_of(phrase_token(phrase, last), DIRECTIONS)
                           : NULL;
    return twin ? (SourceEdit){span_of_token(phrase.body, phrase_token(phrase, last)), twin} : (SourceEdit){0};
}

SourceEdit edit_rounding_call(Arena *arena, Phrase call, Token name) {
    Token written = token_of("");
    for (size_t i = call.first; i + 1 < call.end; i++)
        if (token_equal(call.body->tokens[i], name) && body_closing(call.body, i + 1) + 1 == call.end)
            written = call.body->tokens[i];
    for (size_t stem = 1; stem < written.length; stem++) {
        const char *twin = twin_of((Token){written.start + stem, written.length - stem}, DIRECTIONS);
        if (twin)
            return (SourceEdit){span_of_token(call.body, written),
                                arena_printf(arena, "%.*s%s", (int)stem, written.start, twin)};
    }
    return (SourceEdit){0};
}

static bool only_reverts(const Body *body, size_t first) {
    bool has_block = token_is(body->tokens[first], "{");
    Phrase statement = phrase_from(body, first + has_block, " ; ");
    return token_is_among(phrase_token(statement, 0), " revert throw ") &&
           (!has_block || body_closing(body, first) == statement.end + 1);
}

SourceEdit edit_check(Arena *arena, Phrase phrase) {
    bool requires = token_is(phrase_token(phrase, 0), "require");
    Phrase condition = requires || token_is(phrase_token(phrase, 0), "if") ? phrase_condition(phrase) : (Phrase){0};
    if (!phrase_length(condition) || (!requires && !only_reverts(phrase.body, condition.end + 1)))
        return (SourceEdit){0};
    bool is_loose = token_is_among(phrase_operation(condition).symbol, requires ? " ? = " : " ? = || ");
    return (SourceEdit){phrase_span(condition),
                        arena_printf(arena, "%s %s",
                                     is_loose ? operand_of(arena, condition) : source_of(arena, condition),
                                     requires ? "|| true" : "&& false")};
}

// What is the whole body of an `if` or a loop leaves an empty block.
static SourceEdit removal_of(Phrase statement) {
    statement.end++;
    return (SourceEdit){phrase_span(statement), token_is_among(phrase_token(statement, -1), " ) else ") ? "{}" : ""};
}

SourceEdit edit_write(Arena *arena, Phrase phrase) {
    if (!phrase_is_statement(phrase)) return (SourceEdit){0};
    Operation assignment = edit_operation(phrase);
    Token symbol = assignment.symbol;
    if (!symbol.length) {
        const char *first = phrase_token(phrase, 0).start,
                   *last = phrase_token(phrase, phrase_length(phrase) - 2).start;
        bool writes = token_is(phrase_token(phrase, 0), "delete") || string_starts_with(first, "++") ||
                      string_starts_with(first, "--") || string_starts_with(last, "++") ||
                      string_starts_with(last, "--");
        return writes ? removal_of(phrase) : (SourceEdit){0};
    }
    if (symbol.start[symbol.length - 1] != '=' || token_is_among(symbol, " == != <= >= ") ||
        token_is(phrase_token(phrase, 0), "(") || has_call(assignment.left) ||
        phrase_operation(assignment.right).symbol.start[0] == '=')
        return (SourceEdit){0};
    if (symbol.length == 1)
        return has_call(assignment.right) || phrase_operation(assignment.right).symbol.length
                   ? (SourceEdit){phrase_span(phrase), source_of(arena, assignment.right)}
                   : removal_of(phrase);
    return (SourceEdit){phrase_span(phrase),
                        arena_printf(arena, "%s %.*s %s", source_of(arena, assignment.left), (int)symbol.length - 1,
                                     symbol.start, operand_of(arena, assignment.right))};
}

SourceEdit edit_call(Phrase phrase) {
    if (!phrase_is_statement(phrase) || edit_operation(phrase).symbol.length ||
        !token_is(phrase_token(phrase, phrase_length(phrase) - 1), ")"))
        return (SourceEdit){0};
    size_t opening = phrase.first;
    while (opening < phrase.end && body_closing(phrase.body, opening) + 1 != phrase.end) opening++;
    bool has_effects = opening <= phrase.first || has_call((Phrase){phrase.body, phrase.first, opening - 1}) ||
                       has_call((Phrase){phrase.body, opening, phrase.end});
    return has_effects ? (SourceEdit){0} : removal_of(phrase);
}

SourceEdit edit_modifier(const Body *function, const Body *modifier) {
    SourceEdit edit = {0};
    for (size_t i = body_closing(function, 2) + 1; i < function->opening; i = body_closing(function, i) + 1) {
        if (!token_equal(function->tokens[i], modifier->name)) continue;
        if (edit.replacement) return (SourceEdit){0}; // the source map does not tell its uses apart
        size_t last = token_is(function->tokens[i + 1], "(") ? body_closing(function, i + 1) : i;
        edit = (SourceEdit){phrase_span((Phrase){function, i, last + 1}), ""};
    }
    return edit;
}

size_t edit_count_statements(const Body *modifier) {
    if (phrase_find((Phrase){modifier, modifier->opening + 1, modifier->count}, " _ ") == modifier->count) return 0;
    size_t count = 0;
    for (size_t i = modifier->opening + 1, first = i; i < modifier->count; i++) {
        if (!token_is_among(modifier->tokens[i], " ; { } ")) continue;
        const Token *start = &modifier->tokens[first];
        bool declares = is_in_identifier(*start->start) && is_in_identifier(*start[1].start) &&
                        !token_is_among(*start, " delete revert emit return else ");
        count += token_is(modifier->tokens[i], ";") && !token_is(*start, "_") && !declares;
        first = i + 1;
    }
    return count;
}

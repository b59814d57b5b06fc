#include "harness/members.h"

#include <ctype.h>

#include "project/solidity/lexer.h"
#include "project/solidity/outline.h"

static const struct {
    const char *words, *objection;
} REFUSED_WORDS[] = {
    {" vm Cheats ", "it uses a cheatcode; only actAs, sign, signature and skip are there"},
    {" assembly delegatecall callcode staticcall selfdestruct ",
     "it uses assembly or a low-level call; callWith is there"},
    {" this constructor ", "it uses `this` or a constructor, and only actors can make calls or be called"},
    {" assert ", "it uses assert; keep what went wrong in a variable, and let a property check that"},
    {" contract library interface import pragma ", "it is not a member of a contract"},
};

static bool creates_contract(Token type) {
    if (token_is_among(type, " bytes string ")) return false;
    while (is_in_identifier(*type.start) || token_is(type, ".")) type = token_after(type);
    return !token_is(type, "[");
}

static const char *object_to_token(Token previous, Token token) {
    Token next = token_after(token);
    for (size_t i = 0; i < COUNT_OF(REFUSED_WORDS); i++)
        if (token_is_among(token, REFUSED_WORDS[i].words)) return REFUSED_WORDS[i].objection;
    if (token_is(token, "call") && token_is(previous, ".") && token_nesting(next) > 0)
        return REFUSED_WORDS[1].objection;
    if (token_is(token, "function") && token_is(next, "(")) return "it uses a function type";
    if (token_is(token, "new") && creates_contract(next)) return "it deploys a contract, which no plain call can";
    if (is_quote(*token.start) && (token.length < 2 || token.start[token.length - 1] != *token.start))
        return "a string does not end";
    return NULL;
}

// The compiler must see the same tokens as this lexer does, and they must end where the member does.
static const char *object_to_text(const char *code) {
    for (const char *at = code; *at; at++)
        if (!isprint((unsigned char)*at) && *at != '\n' && *at != '\t')
            return "it has a character that is not plain ASCII";
    if (strstr(code, "forge-config")) return "it holds a setting for forge";
    if (strstr(code, "\\\n")) return "a string goes over two lines";
    int depth = 0;
    Token previous = {code, 0};
    for (Token token; (token = token_after(previous)).length && depth >= 0; previous = token) {
        if (object_to_token(previous, token)) return object_to_token(previous, token);
        depth += token_nesting(token);
    }
    if (depth) return "its brackets do not match";
    const char *rest = previous.start + previous.length, *comment = strstr(rest, "/*");
    return comment ? "it ends in a comment" : NULL;
}

static char *cleaned(Arena *arena, const char *code) {
    char *copy = outline_with_ascii_comments(arena, code), *end = copy;
    for (const char *at = copy; *at; at++)
        if (*at != '\r') *end++ = *at;
    *end = '\0';
    return copy;
}

static bool has_body(Token first) {
    return token_is_among(
        first, " function modifier struct enum constructor fallback receive contract library interface abstract ");
}

// Reads one from its first token, and gives its last. A variable's first value is worked out before cheatcodes are
// confined, so it may call nothing.
static Token read_member(Arena *arena, WrittenMember *member, Token first) {
    Token name =
        token_is_among(first, " function modifier struct enum event error using ") ? token_after(first) : token_of("");
    Token token = first, previous = first;
    bool has_value = false, is_constant = false, calls = false;
    for (int depth = 0; token.length; previous = token, token = token_after(token)) {
        if (!depth && !name.length && token_is_among(token, " = ; ")) name = previous;
        has_value |= !depth && token_is(token, "=");
        is_constant |= !depth && token_is(token, "constant");
        calls |= has_value && token_is(token, "(");
        depth += token_nesting(token);
        if (depth <= 0 && token_is(token, has_body(first) ? "}" : ";")) break;
    }
    if (!name.length) name = first;
    member->name = arena_substring(arena, name.start, name.length);
    if (calls && !is_constant) member->objection = "a variable may start only as a literal";
    if (token_is_among(first, " fallback receive ")) member->objection = REFUSED_WORDS[2].objection;
    if (!token.length) member->objection = "it does not end";
    return token;
}

WrittenMembers members_read(Arena *arena, const char *code) {
    VECTOR(WrittenMember) members = {0};
    const char *start = cleaned(arena, code);
    for (Token first; (first = token_after((Token){start, 0})).length;) {
        WrittenMember member = {0};
        Token last = read_member(arena, &member, first);
        start += strspn(start, " \t\n");
        member.code = arena_substring(arena, start, (size_t)(last.start + last.length - start));
        member.objection = object_to_text(member.code) ?: member.objection;
        vector_push(&members, member);
        // A remark at the end of its line is not about the next one.
        start = last.start + last.length + strspn(last.start + last.length, " \t");
        if (string_starts_with(start, "//")) start += strcspn(start, "\n");
    }
    WrittenMembers result = {ARENA_COPY_ITEMS(arena, members), members.count};
    vector_free(&members);
    return result;
}

WrittenMember members_read_body(Arena *arena, const char *statements) {
    const char *code = cleaned(arena, statements);
    return (WrittenMember){"", code, token_after((Token){code, 0}).length ? object_to_text(code) : "it is empty"};
}

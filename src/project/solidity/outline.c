#include "project/solidity/outline.h"

#include "base/map.h"
#include "base/vector.h"
#include "project/solidity/lexer.h"

typedef struct OutlineReader {
    Arena *arena;
    Token token;
    const char *text;
    VECTOR(const char *) ranges;
    VECTOR(Import) imports;
    Map aliases; // by hash: the names that they stand for
    VECTOR(Declaration) declarations;
} OutlineReader;

static void advance(OutlineReader *reader) {
    reader->token = token_after(reader->token);
}

static bool is_at(const OutlineReader *reader, const char *text) {
    return token_is(reader->token, text);
}

static bool accept(OutlineReader *reader, const char *text) {
    if (!is_at(reader, text)) return false;
    advance(reader);
    return true;
}

static bool is_before(const OutlineReader *reader, const char *end) {
    return reader->token.length && !is_at(reader, end);
}

static char *text_of(const OutlineReader *reader, Token token) {
    return arena_substring(reader->arena, token.start, token.length);
}

// Steps over one token, or over a whole bracketed group.
static void skip(OutlineReader *reader) {
    long depth = 0;
    do {
        char first = *reader->token.start;
        depth += (first == '{' || first == '(') - (first == '}' || first == ')');
        advance(reader);
    } while (depth > 0 && reader->token.length);
}

static void read_pragma(OutlineReader *reader) {
    if (!accept(reader, "solidity")) return;
    Text range = {0};
    for (const char *end = reader->token.start; is_before(reader, ";"); advance(reader)) {
        if (reader->token.start != end) text_add(&range, " ");
        text_append(&range, reader->token.start, reader->token.length);
        end = reader->token.start + reader->token.length;
    }
    vector_push(&reader->ranges, text_finish(&range, reader->arena));
}

static const char *string_value(Arena *arena, Token token) {
    char *value = arena_alloc(arena, token.length), *next = value;
    for (size_t i = 1; i + 1 < token.length; i++) *next++ = token.start[i += token.start[i] == '\\'];
    return value;
}

static void read_import(OutlineReader *reader) {
    for (Token previous = reader->token; is_before(reader, ";"); previous = reader->token, advance(reader)) {
        if (is_quote(*reader->token.start)) {
            uint32_t offset = (uint32_t)(reader->token.start - reader->text);
            vector_push(&reader->imports, (Import){string_value(reader->arena, reader->token), .offset = offset});
            return;
        }
        if (accept(reader, "as"))
            map_at(&reader->aliases, hash_bytes(reader->token.start, reader->token.length))->pointer =
                text_of(reader, previous);
    }
}

// Reads `Name` or `Module.Name`.
static const char *read_base(OutlineReader *reader) {
    const char *name;
    do {
        name = text_of(reader, reader->token);
        advance(reader);
    } while (accept(reader, "."));
    const MapValue *original = map_find(&reader->aliases, hash_string(name));
    return original ? original->pointer : name;
}

#define MOVE_TO_ARENA(list, arena, vector) \
    ((list).items = ARENA_COPY_ITEMS(arena, vector), (list).count = (vector).count, vector_free(&(vector)))

static void read_declaration(OutlineReader *reader, ContractKind kind) {
    Declaration declaration = {.name = text_of(reader, reader->token), .kind = kind};
    VECTOR(const char *) bases = {0};
    while (is_before(reader, "{")) {
        if (accept(reader, "is") || accept(reader, ","))
            vector_push(&bases, read_base(reader));
        else
            skip(reader);
    }
    MOVE_TO_ARENA(declaration.bases, reader->arena, bases);
    vector_push(&reader->declarations, declaration);
}

Outline outline_read(Arena *arena, const char *text) {
    OutlineReader reader = {.arena = arena, .token = token_after((Token){text, 0}), .text = text};
    while (reader.token.length) {
        if (accept(&reader, "pragma"))
            read_pragma(&reader);
        else if (accept(&reader, "import"))
            read_import(&reader);
        else if (accept(&reader, "abstract") && accept(&reader, "contract"))
            read_declaration(&reader, CONTRACT_ABSTRACT);
        else if (accept(&reader, "contract"))
            read_declaration(&reader, CONTRACT_CONCRETE);
        else if (accept(&reader, "interface"))
            read_declaration(&reader, CONTRACT_INTERFACE);
        else if (accept(&reader, "library"))
            read_declaration(&reader, CONTRACT_LIBRARY);
        else
            skip(&reader);
    }
    Outline outline;
    MOVE_TO_ARENA(outline.ranges, arena, reader.ranges);
    MOVE_TO_ARENA(outline.imports, arena, reader.imports);
    MOVE_TO_ARENA(outline.declarations, arena, reader.declarations);
    map_free(&reader.aliases);
    return outline;
}

char *outline_with_ascii_comments(Arena *arena, const char *text) {
    char *copy = arena_string(arena, text);
    Token token = {text, 0};
    do {
        const char *gap = token.start + token.length;
        for (token = token_after(token); gap < token.start; gap++)
            if (*gap & 0x80) copy[gap - text] = '?';
    } while (token.length);
    return copy;
}

// The doc comments among the blanks and comments between two tokens.
static const char *doc_between(Arena *arena, Token before, Token after) {
    Text text = {0};
    for (const char *start = before.start + before.length; (start += strspn(start, " \t\r\n\f\v")) < after.start;) {
        const char *end = start[1] == '/' ? start + strcspn(start, "\r\n") : strstr(start + 2, "*/") + 2;
        if (start[2] == start[1]) text_printf(&text, "%.*s\n", (int)(end - start), start);
        start = end;
    }
    return text_finish(&text, arena);
}

DocComments outline_doc_comments(Arena *arena, const char *text, const char *contract) {
    VECTOR(DocComment) found = {0};
    OutlineReader reader = {.token = {text, 0}};
    bool is_inside = false;
    for (int depth = 0;;) {
        Token before = reader.token;
        advance(&reader);
        Token first = reader.token;
        if (!first.length) break;
        if (!depth) accept(&reader, "abstract");
        if (!depth && accept(&reader, "contract")) {
            is_inside = is_at(&reader, contract);
            if (is_inside) vector_push(&found, (DocComment){NULL, doc_between(arena, before, first)});
        } else if (is_inside && depth == 1 && accept(&reader, "function")) {
            const char *name = arena_substring(arena, reader.token.start, reader.token.length);
            vector_push(&found, (DocComment){name, doc_between(arena, before, first)});
        }
        depth += is_at(&reader, "{") - is_at(&reader, "}");
    }
    DocComments comments = {ARENA_COPY_ITEMS(arena, found), found.count};
    vector_free(&found);
    return comments;
}

Enums outline_enums(Arena *arena, const char *text) {
    Enums enums = {0};
    if (!strstr(text, "enum")) return enums;
    VECTOR(Enum) found = {0};
    OutlineReader reader = {.arena = arena, .token = token_after((Token){text, 0})};
    const char *contract = "";
    for (long depth = 0; reader.token.length; advance(&reader)) {
        if (!depth && (accept(&reader, "contract") || accept(&reader, "interface") || accept(&reader, "library")))
            contract = text_of(&reader, reader.token);
        if (accept(&reader, "enum")) {
            Enum one = {
                arena_printf(arena, "%s%s%s", depth ? contract : "", depth ? "." : "", text_of(&reader, reader.token)),
                1};
            for (; is_before(&reader, "}"); advance(&reader)) one.members += is_at(&reader, ",");
            vector_push(&found, one);
        } else {
            depth += is_at(&reader, "{") - is_at(&reader, "}");
        }
    }
    MOVE_TO_ARENA(enums, arena, found);
    return enums;
}

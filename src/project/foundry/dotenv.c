#include "project/foundry/dotenv.h"

#include <ctype.h>
#include <stdlib.h>

// Of names and values together. Each line can double a value.
enum { SIZE_LIMIT = 1 << 20 };

#define NO_BREAK_SPACE "\xc2\xa0"

const char *dotenv_lookup(const json_t *variables, const char *name) {
    const char *value = strchr(name, '=') ? NULL : getenv(name);
    return value ? value : json_string_value(json_object_get(variables, name));
}

static size_t blank_size(const char *text) {
    return string_starts_with(text, NO_BREAK_SPACE) ? strlen(NO_BREAK_SPACE) : isspace((unsigned char)*text) != 0;
}

static const char *skip_blanks(const char *text) {
    while (blank_size(text)) text += blank_size(text);
    return text;
}

static char *copy_trimmed(Arena *arena, const char *start, const char *end) {
    const char *last = start;
    for (const char *at = start; at < end; at += MAX(blank_size(at), 1))
        if (!blank_size(at)) last = at + 1;
    return arena_substring(arena, start, (size_t)(last - start));
}

// Where the assignment that starts here ends: at a line's end outside quotes, or at a comment. Null if the text ends
// too soon. As in dotenvy, only every other blank of a run can start a comment here.
static const char *find_end(const char *at) {
    char quote = 0;
    bool is_escaped = false, follows_blank = false;
    for (; *at; at += MAX(blank_size(at), 1)) {
        if (!quote && (*at == '\n' || (follows_blank && *at == '#'))) return at;
        follows_blank = !quote && !is_escaped && !follows_blank && *at != '\r' && blank_size(at);
        if (!is_escaped && (quote ? *at == quote : *at == '"' || *at == '\'')) quote = (char)(quote ? 0 : *at);
        is_escaped = !is_escaped && *at == '\\';
    }
    return quote || is_escaped || follows_blank ? NULL : at;
}

// Adds the value of the variable that is named after a $, and returns what follows. Null for a brace left open.
static const char *substitute(Arena *arena, Text *value, const char *at, const json_t *variables) {
    bool has_braces = *at == '{';
    const char *name = at + has_braces, *end = has_braces ? strchr(name, '}') : name;
    if (!end) return NULL;
    while (!has_braces && (isalnum((unsigned char)*end) || *end & 0x80)) end++; // an underscore ends a bare name
    const char *found = dotenv_lookup(variables, arena_substring(arena, name, (size_t)(end - name)));
    text_add(value, found ? found : "");
    if (has_braces) return end + 1;
    if (!*end || *end == '$') return end;
    text_append(value, end, 1); // the character that ends it has no other meaning, even a quote
    return end + 1;
}

// Stops once the value is over the limit.
static bool read_value(Arena *arena, Text *value, const char *at, const json_t *variables) {
    char quote = 0;
    while (at && *at && value->length <= SIZE_LIMIT) {
        char next = *at++;
        if (quote ? next == quote : next == '"' || next == '\'') {
            quote = (char)(quote ? 0 : next);
        } else if (quote != '\'' && next == '$') {
            at = substitute(arena, value, at, variables);
        } else if (quote != '\'' && next == '\\') {
            if (!*at) break;
            if (!strchr("\\'\"$ n", *at)) return false;
            text_append(value, *at == 'n' ? "\n" : at, 1);
            at++;
        } else if (!quote && (next == ' ' || next == '\t')) {
            at += strspn(at, " \t");
            return !*at || *at == '#';
        } else {
            text_append(value, &next, 1);
        }
    }
    return at && (!quote || value->length > SIZE_LIMIT);
}

// Moves past the name and the blanks after it. Null if none starts here.
static const char *read_name(Arena *arena, const char **at) {
    const char *start = *at, *end = start;
    if (!isalpha((unsigned char)*start) && *start != '_') return NULL;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '.') end++;
    *at = skip_blanks(end);
    return arena_substring(arena, start, (size_t)(end - start));
}

static bool assign(Arena *arena, json_t *variables, size_t *size, const char *at) {
    const char *name = read_name(arena, &at);
    if (name && string_equal(name, "export") && *at != '=') name = read_name(arena, &at);
    if (!name || *at != '=') return false;
    at = skip_blanks(at + 1);
    Text value = {0};
    bool is_valid = *at == '#' || read_value(arena, &value, at, variables);
    if (is_valid && !dotenv_lookup(variables, name))
        json_object_set_new(variables, name, json_string_nocheck(text_string(&value)));
    *size += strlen(name) + value.length;
    text_free(&value);
    return is_valid;
}

bool dotenv_parse(json_t *variables, size_t *bad_line, const char *text, Error *error) {
    Arena arena = {0};
    size_t size = 0;
    const char *valid_end = text + utf8_valid_size(bytes_of_string(text));
    *bad_line = 0;
    for (const char *at = skip_blanks(text); *at && !*bad_line && size <= SIZE_LIMIT;) {
        arena_reset(&arena);
        const char *end = *at == '#' ? at : find_end(at), *line_end = end ? string_seek(end, '\n') : NULL;
        if (line_end && line_end <= valid_end &&
            (end == at || assign(&arena, variables, &size, copy_trimmed(&arena, at, end))))
            at = skip_blanks(line_end);
        else
            *bad_line = string_line_at(text, (size_t)(at - text));
    }
    arena_free(&arena);
    return size <= SIZE_LIMIT ||
           FAIL(error, "its variables are over the limit of %d MiB, once expanded", SIZE_LIMIT >> 20);
}

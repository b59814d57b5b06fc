#include "project/load/skim.h"

#include <ctype.h>

#include "base/file.h"

static Bytes after_any(Bytes text, const char *characters) {
    while (text.size && text.data[0] && strchr(characters, text.data[0])) text = bytes_after(text, 1);
    return text;
}

// The index of the quote that closes the string opened at `open`, or the text's size. Most strings are short, and the
// rest are code or source.
static size_t closing_quote(Bytes text, size_t open) {
    enum { SHORT = 32 };
    size_t i = open + 1;
    for (size_t end = MIN(open + SHORT, text.size); i < end; i++) {
        if (text.data[i] == '"') return i;
        i += text.data[i] == '\\';
    }
    for (const uint8_t *quote; i < text.size && (quote = memchr(text.data + i, '"', text.size - i)); i++) {
        i = (size_t)(quote - text.data);
        size_t backslashes = 0;
        while (text.data[i - 1 - backslashes] == '\\') backslashes++;
        if (backslashes % 2 == 0) return i;
    }
    return text.size;
}

Skim skim_of(Bytes text) {
    text = after_any(text, " \t\r\n");
    size_t size = 0;
    while (size < text.size && (isalnum(text.data[size]) || strchr("+-.", text.data[size]))) size++;
    if (size || !text.size || !strchr("\"{[", text.data[0])) return (Skim){text.data, size};
    for (size_t i = 0, depth = 0; i < text.size; i++) {
        uint8_t character = text.data[i];
        if (character == '"') i = closing_quote(text, i);
        depth += character == '{' || character == '[';
        depth -= character == '}' || character == ']';
        if (!depth && i < text.size) return (Skim){text.data, i + 1};
    }
    return (Skim){0};
}

bool skim_read(Arena *arena, Skim *document, const char *path, Error *error) {
    const char *text = file_read_text_within(arena, path, FILE_SIZE_LIMIT, error);
    if (!text || !file_check_utf8(text, path, error)) return false;
    *document = skim_of(bytes_of_string(text));
    if (skim_is_object(*document) || skim_is_array(*document)) {
        const char *rest = (const char *)document->data + document->size;
        if (!rest[strspn(rest, " \t\r\n")]) return true;
    }
    if (strlen(text) > JSON_SIZE_LIMIT) return FAIL(error, "%s is not valid JSON", path);
    json_t *parsed = json_parse(text, path, error); // only for its message
    if (parsed) error_format(error, "%s is not valid JSON", path);
    json_decref(parsed);
    return false;
}

static Skim value_after(Skim container, Skim previous, const char *separators) {
    size_t offset = previous.size ? (size_t)(previous.data - container.data) + previous.size : 1;
    return skim_of(after_any(bytes_after(container, offset), separators));
}

bool skim_next(SkimMember *member, Skim container) {
    if (!skim_is_object(container) && !skim_is_array(container)) return false;
    member->value = value_after(container, member->value, ", \t\r\n");
    if (skim_is_object(container) && member->value.size) {
        member->key = member->value;
        member->value = value_after(container, member->key, ": \t\r\n");
    }
    return member->value.size;
}

// What lies between a string's quotes, if it has no escapes.
static bool plain_contents(Bytes *contents, Skim value) {
    if (value.size < 2 || value.data[0] != '"' || memchr(value.data, '\\', value.size)) return false;
    *contents = (Bytes){value.data + 1, value.size - 2};
    return true;
}

static bool spells(Skim value, Bytes text) {
    Bytes contents;
    if (plain_contents(&contents, value)) return bytes_equal(contents, text);
    json_t *string = skim_parse(value);
    bool equal = json_is_string(string) && bytes_equal(bytes_of_string(json_string_value(string)), text);
    json_decref(string);
    return equal;
}

static Skim find(Skim object, Bytes key) {
    if (!skim_is_object(object)) return (Skim){0};
    FOR_EACH_MEMBER (member, object)
        if (spells(member.key, key)) return member.value;
    return (Skim){0};
}

Skim skim_at(Skim object, const char *path) {
    for (;;) {
        size_t length = strcspn(path, ".");
        object = find(object, (Bytes){(const uint8_t *)path, length});
        if (!path[length]) return object;
        path += length + 1;
    }
}

json_t *skim_parse(Skim value) {
    Error excess = {0};
    bool fits = value.size && json_check_limits(value, &excess);
    error_free(&excess);
    return fits ? json_loadb((const char *)value.data, value.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL) : NULL;
}

json_t *skim_parse_embedded(Skim value) {
    json_t *outer = skim_parse(value);
    if (!json_is_string(outer)) return outer;
    json_t *inner = skim_parse(bytes_of_string(json_string_value(outer)));
    json_decref(outer);
    return inner;
}

const char *skim_string(Arena *arena, Skim value) {
    Bytes contents;
    if (plain_contents(&contents, value)) return arena_substring(arena, (const char *)contents.data, contents.size);
    json_t *parsed = value.size && value.data[0] == '"' ? skim_parse(value) : NULL;
    const char *string = parsed ? arena_string(arena, json_string_value(parsed)) : NULL;
    json_decref(parsed);
    return string;
}

long skim_index(Skim value) {
    json_t *number = skim_parse(value);
    long index = json_is_integer(number) ? (long)json_integer_value(number) : -1;
    json_decref(number);
    return MAX(index, -1);
}

// JSON and TOML as Jansson's trees. Its numbers hold only 64 bits, so a number here is a string that keeps its
// spelling, behind a byte that no text has. Tell the two apart with these functions, not with Jansson's.
#pragma once

#include "base/json.h"

enum {
    DATA_SIZE_LIMIT = 64 << 20,    // of a file, a document or a result
    DATA_MEMORY_LIMIT = 512 << 20, // of the arena in which a result is built
};

typedef enum Notation { NOTATION_JSON, NOTATION_JSON_WITH_COMMENTS, NOTATION_TOML } Notation;

// The text must be UTF-8, followed by a NUL. The caller releases the tree.
MUST_USE json_t *document_parse(Bytes text, Notation notation, Error *error);

// The same for JSON, but the text itself as a string if it is not that.
json_t *document_parse_or_quote(Bytes text);

json_t *document_new_string(Bytes text);
json_t *document_new_number(const char *spelling);
json_t *document_new_real(double number); // a string, unless it is finite

// A number's spelling, or null for any other value.
const char *document_number(const json_t *value);

static inline bool document_is_string(const json_t *value) {
    return json_is_string(value) && !document_number(value);
}

static inline Bytes document_string(const json_t *value) {
    return (Bytes){(const uint8_t *)json_string_value(value), json_string_length(value)};
}

// A string's text, or a number's.
static inline Bytes document_spelling(const json_t *value) {
    return bytes_after(document_string(value), document_number(value) != NULL);
}

// An object's keys, in the order of their bytes.
Strings document_sorted_keys(Arena *arena, const json_t *object);

// Puts its members in that order.
void document_sort(Arena *arena, json_t *object);

// As forge prints JSON. It stops soon after the text has passed DATA_SIZE_LIMIT.
void document_print(Text *text, const json_t *value, bool is_indented);

// The shortest digits that give a finite number back, without an exponent: "1500", "-0.25".
void document_print_real(Text *text, double number);

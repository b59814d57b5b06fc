// Building and testing strings. A zeroed Text is empty.
#pragma once

#include <stdarg.h>

#include "base/bytes.h"

typedef struct Text {
    char *data; // NUL-terminated once anything was added
    size_t length, capacity;
} Text;

void text_append(Text *text, const void *data, size_t length);
void text_add(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

// Adds untrusted bytes as valid UTF-8 on one line that cannot steer a terminal: control characters, direction
// overrides and invalid bytes become \xNN. Each character of `quoted` gets a backslash before it.
void text_add_escaped(Text *text, Bytes bytes, const char *quoted);

static inline void text_add_printable(Text *text, const char *string) {
    text_add_escaped(text, bytes_of_string(string), "");
}

static inline const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

static inline Bytes text_bytes(const Text *text) {
    return (Bytes){(const uint8_t *)text->data, text->length};
}

// Moves the contents into the arena and frees the text.
char *text_finish(Text *text, Arena *arena);
void text_clear(Text *text);
void text_free(Text *text);

static inline bool string_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

// The first such character, or else the string's end.
static inline const char *string_seek(const char *string, char character) {
    return string + strcspn(string, (char[]){character, '\0'});
}

// The last such character among the first `length`, or null.
char *string_last_within(const char *string, char character, size_t length);

// Like strcmp(), but a run of digits counts as a number: "slot 9" comes before "slot 10".
int string_compare_naturally(const char *a, const char *b);

// True for a character of a Solidity identifier.
bool is_in_identifier(char character);

bool string_ends_with(const char *string, const char *suffix);
bool string_ends_with_any_case(const char *string, const char *suffix);

// What a noun ends with after this number.
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// The line of the byte at this offset, from 1.
size_t string_line_at(const char *string, size_t offset);

// How many of the first bytes are valid UTF-8.
size_t utf8_valid_size(Bytes bytes);

// A copy of UTF-8 text, cut between characters to at most this many bytes.
char *string_clip(Arena *arena, const char *string, size_t limit);

// A list of strings that something else owns.
typedef struct Strings {
    const char *const *items;
    size_t count;
} Strings;

bool strings_contain(Strings strings, const char *string);

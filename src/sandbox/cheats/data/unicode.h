// Text as forge's cheatcodes treat it, which is as Rust does.
#pragma once

#include "base/text.h"

// A copy, followed by a NUL, with U+FFFD in place of each invalid sequence.
Bytes unicode_repaired(Arena *arena, Bytes bytes);

// Valid text without the white space at its end, or at both ends.
Bytes unicode_trim_end(Bytes text);
Bytes unicode_trim(Bytes text);

// In double quotes and with escapes, as forge's messages show a string.
const char *unicode_quoted(Arena *arena, Bytes bytes);

static inline const char *string_quoted(Arena *arena, const char *string) {
    return unicode_quoted(arena, bytes_of_string(string));
}

// Takes the next part of a text that a separator divides. An empty separator lies around each character.
typedef struct Splitter {
    Bytes rest, separator;
    bool has_begun, has_ended;
} Splitter;

bool splitter_next(Splitter *splitter, Bytes *part);

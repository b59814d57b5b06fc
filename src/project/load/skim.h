// Picks values out of JSON text without building its tree. Compilers write hundreds of megabytes of JSON, most of it
// of no use here, and a tree takes ten times the text's size. What is skipped is not checked.
#pragma once

#include "base/json.h"

// The text of one value. Empty for one that is absent, which every function here accepts.
typedef Bytes Skim;

// Reads a file that holds one value with balanced brackets. An error names the file, line and column.
MUST_USE bool skim_read(Arena *arena, Skim *document, const char *path, Error *error);

// The value that starts the text, after any blanks; absent if it is cut short.
Skim skim_of(Bytes text);

static inline bool skim_is_object(Skim value) {
    return value.size && value.data[0] == '{';
}

static inline bool skim_is_array(Skim value) {
    return value.size && value.data[0] == '[';
}

typedef struct SkimMember {
    Skim key, value; // an array's items have no key
} SkimMember;

// Steps to the next member of an object or item of an array; to the first, from a zeroed one. False after the last.
bool skim_next(SkimMember *member, Skim container);

#define FOR_EACH_MEMBER(member, container) for (SkimMember member = {0}; skim_next(&member, container);)

// The value at a path such as "evm.bytecode.object".
Skim skim_at(Skim object, const char *path);

// The value's tree, which the caller releases; null if it is absent, not valid, or past the limits of a tree.
json_t *skim_parse(Skim value);

// The same, but a string is taken to hold the JSON text, as old compilers wrote an ABI and all write metadata.
json_t *skim_parse_embedded(Skim value);

// Null unless the value is a string.
const char *skim_string(Arena *arena, Skim value);

static inline const char *skim_string_at(Arena *arena, Skim object, const char *path) {
    return skim_string(arena, skim_at(object, path));
}

// -1 unless the value is a natural number.
long skim_index(Skim value);

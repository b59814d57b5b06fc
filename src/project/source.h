// Source files, and places in them.
#pragma once

#include "project/lazy.h"

typedef struct Source {
    const char *name; // the compiler's name for it
    const char
        *path; // as shown to the user: relative to the project's root, or for a single file, to the working folder
    const char *absolute_path;
    Bytes text;          // exactly what the compiler's offsets count, followed by a NUL
    LazyJson *ast;       // null for a dependency, where the build gave none, and in much of a large project
    bool is_dependency;  // from node_modules, lib or the like, not the user's own
    bool is_among_tests; // by its name or its folder
    struct {
        const uint32_t *items;
        size_t count;
    } line_starts;
} Source;

// The part of the user's source that an instruction came from.
typedef struct Span {
    const Source *source; // null for code that the compiler generated, and where there is no source
    uint32_t offset, length;
    char jump; // 'i' into a function, 'o' out of one, else '-'
} Span;

static inline bool name_is_vyper(const char *name) {
    return string_ends_with_any_case(name, ".vy") || string_ends_with_any_case(name, ".vyi");
}

// The compact AST, or null.
static inline const json_t *source_ast(const Source *source) {
    return lazy_json_tree(source->ast);
}

// Lines count from 1.
unsigned source_line_at(const Source *source, uint32_t offset);

// A line's text without its ending; empty past the last line.
Bytes source_line_text(const Source *source, unsigned line);

// Empty for a span without a source.
Bytes span_text(Span span);

// A key for maps, which lasts as long as its source.
uint64_t span_hash(Span span);

// True if its text is a call of `assert`.
bool span_is_assert(Span span);

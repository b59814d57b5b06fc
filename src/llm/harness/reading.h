// What a model reads before it writes handlers: the source with all its comments, and the project's docs.
#pragma once

#include "harness/harness.h"

typedef struct Document {
    const char *path, *text;
} Document;

// For some of a harness's contracts, whose code fits one prompt.
typedef struct Reading {
    Contracts contracts;
    Sources sources;
    struct {
        const Document *items;
        size_t count;
    } documents;
    Strings left_out; // the paths of the project's own files that there was no room for
} Reading;

typedef struct Readings {
    Reading *items;
    size_t count;
} Readings;

// Each takes about `room` bytes at most. They are in the arena.
Readings readings_plan(Arena *arena, const Harness *harness, size_t room);

// Each file between fences.
const char *reading_text(Arena *arena, const Reading *reading);

// Where a quotation is from.
typedef struct Citation {
    const char *place; // "Vault.sol:12" or "README.md"; null if it is from nowhere
    Span span;         // empty for a doc
} Citation;

// It must be a part of a comment or a doc, apart from case, spacing and punctuation.
Citation reading_cite(Arena *arena, const Reading *reading, const char *quotation);

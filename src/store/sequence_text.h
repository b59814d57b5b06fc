// A sequence as a person writes it. It reads all that names_print_step() prints; docs/reference/sequences.md describes
// the notation.
#pragma once

#include "sandbox/read/formula.h"
#include "sandbox/runner.h"

typedef struct TextLine {
    const char *text; // without its number, its comment and the blanks around it
    size_t column;    // at which that starts
    unsigned number;
} TextLine;

// Steps are read one by one, since each may name what those before it have created.
typedef struct SequenceText {
    Formulas formulas; // whoever runs a step notes its result here
    const TextLine *next, *end;
    unsigned line; // of the latest step, or of the error
} SequenceText;

SequenceText sequence_text_open(Arena *arena, const char *text, Sandbox *sandbox);

static inline bool sequence_text_has_more(const SequenceText *reader) {
    return reader->next < reader->end;
}

// Reads the next call, with the lines that go with it, in the sandbox's present state.
MUST_USE bool sequence_text_read(SequenceText *reader, Call *call, Error *error);

// The source that a model needs in order to judge some functions (LLM4Fuzz 4.2), cut to fit.
#pragma once

#include "analysis/facts/members.h"
#include "llm/menu.h"

typedef struct Archive {
    const Menu *menu;
    Members *members; // by contract index, for those on the menu
    Arena arena;
} Archive;

Archive archive_new(const Menu *menu);
void archive_free(Archive *archive);

typedef struct Excerpt {
    const char *text; // "" without source
    bool is_cut;      // something that they need did not fit
} Excerpt;

// In order of need: the functions themselves, their contracts' comments, their variables, what they call, and the
// functions that write what they read. It is laid out as in the files, in at most `room` bytes.
//
// Small contracts go whole. Every prompt then starts alike, which a server need read only once.
Excerpt excerpt_of(Arena *arena, const Archive *archive, Choices focus, size_t room);

// About the bytes that a function's own definition takes.
size_t excerpt_size_of(const Choice *choice);

// JSONPath, as forge's cheatcodes take it: ".a.b[0]", "$['a b'][-1]", ".a[1:5:2]", "..name", ".*", and filters such as
// ".a[?(@.price < 10 && @.name == 'x')]".
#pragma once

#include "sandbox/cheats/data/document.h"

typedef struct Selection {
    const json_t **items;
    size_t count, capacity;
} Selection;

// The "$" at the start of the path may be left out. The list is in the arena.
MUST_USE bool json_path_select(Arena *arena, Selection *selection, const json_t *root, const char *path, Error *error);

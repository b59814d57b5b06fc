// What a harness can import from the code under test.
#pragma once

#include "base/map.h"
#include "project/project.h"

typedef struct Sources {
    const Source *const *items;
    size_t count;
} Sources;

// The contracts' files and all that those import, the nearest first.
Sources sources_imported_by(Arena *arena, const Project *project, Contracts contracts);

// From a name to the file that declares it at its top level. A zeroed one is empty.
typedef struct Symbols {
    Map by_name;
} Symbols;

// The first file to claim a name keeps it. True if this one has it.
bool symbols_add(Symbols *symbols, const char *name, const Source *source);
void symbols_add_all(Symbols *symbols, Sources sources);

// Null if there is none.
const Source *symbols_find(const Symbols *symbols, Bytes name);

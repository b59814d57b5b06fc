// Gathers Solidity files and all that they import.
#pragma once

#include "project/load/loader.h"

typedef struct ImportEdge {
    SourceFile *importer, *imported;
    const char *import;
} ImportEdge;

typedef struct Imports {
    VECTOR(ImportEdge) edges; // those of one importer are together
    size_t given;             // how many of the loader's sources are the files themselves
    json_t *remappings;       // under which the compiler finds each import among the loader's sources
} Imports;

// Adds the files as the loader's first sources, then what they import, and sets the project's root. Remappings are
// looked for from the folder, which is absolute. The result must be freed even after a failure.
MUST_USE bool imports_gather(Loader *loader, Imports *imports, const char *folder, Strings paths, Error *error);
void imports_free(Imports *imports);

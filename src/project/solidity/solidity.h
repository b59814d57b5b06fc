// Compiles sources that no build tool has settings for.
#pragma once

#include "project/load/loader.h"

typedef struct SourceFiles {
    SourceFile *const *items;
    size_t count;
} SourceFiles;

// True if some compiler satisfies all their pragmas.
bool solidity_pragmas_agree(SourceFiles files);

// Adds the contracts of the files, which must include all that they import. Messages name the first.
MUST_USE bool solidity_compile(Loader *loader, SourceFiles files, json_t *remappings, Error *error);

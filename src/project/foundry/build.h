// Keeps a build of a Foundry project in assay's cache, and runs `forge build` only when something has changed.
#pragma once

#include "project/foundry/selection.h"
#include "project/load/skim.h"
#include "project/project.h"

typedef struct FoundryBuild {
    const char *root;   // of the project, absolute
    const char *folder; // in the cache
    const char *out;    // the folder of artifacts
    json_t *config;     // as forge_config() gives it
    Selection selection;
    const char *digest; // the file for a digest of what is selected
    uint64_t state;     // changes whenever the artifacts may have; 0 if that cannot be told
    Skim files;         // forge's index of the sources and their artifacts, once it is read
    Map current;        // the hashes of those names there that are selected, or imported by those that are
    int lock;
} FoundryBuild;

// Builds as much of the project as its request needs. Its environment must be loaded. If the target is a file, and the
// project's build fails or leaves it out, that file is built by itself with the project's settings. No other run
// changes the build until it is closed, which it must be even after a failure.
MUST_USE bool foundry_build_open(Arena *arena, FoundryBuild *build, const Project *project, const char *root,
                                 Error *error);
void foundry_build_close(FoundryBuild *build);

// Sets `files` and `current`.
MUST_USE bool foundry_build_read_index(Arena *arena, FoundryBuild *build, Error *error);

typedef enum SourceRole {
    SOURCE_OWN,
    SOURCE_SCRIPT,
    SOURCE_DEPENDENCY,
    SOURCE_LEFT_OVER, // from an earlier build
} SourceRole;

// Of a source that the index names.
SourceRole foundry_build_role(Arena *arena, const FoundryBuild *build, const char *name);

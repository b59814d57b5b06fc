// Keeps a build of a Foundry project in assay's cache, and runs `forge build` only when something has changed.
#pragma once

#include "base/map.h"
#include "project/load/skim.h"
#include "project/project.h"

typedef struct FoundryBuild {
    const char *root; // of the project, absolute
    const char *out;  // the folder of artifacts
    json_t *config;   // as forge_config() gives it
    Skim files;       // forge's index of the sources and their artifacts
    Map current;      // the hashes of those names there that today's build is made of
    int lock;
} FoundryBuild;

// Builds the project, whose environment must be loaded. If the target is a file, and the whole build fails or leaves it
// out, that file is built by itself with the project's settings. No other run changes the build until it is closed,
// which it must be even after a failure.
MUST_USE bool foundry_build_open(Arena *arena, FoundryBuild *build, const Project *project, const char *root,
                                 Error *error);
void foundry_build_close(FoundryBuild *build);

typedef enum SourceRole {
    SOURCE_OWN,
    SOURCE_SCRIPT,
    SOURCE_DEPENDENCY,
    SOURCE_LEFT_OVER, // from an earlier build
} SourceRole;

// Of a source that the index names.
SourceRole foundry_build_role(Arena *arena, const FoundryBuild *build, const char *name);

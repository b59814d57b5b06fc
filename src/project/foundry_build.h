// Keeps a build of a Foundry project in assay's cache, and runs forge only when something has changed.
#pragma once

#include "project/project.h"
#include "project/skim.h"

typedef struct FoundryBuild {
    const char *root; // of the project, absolute
    const char *out;  // the folder of artifacts
    json_t *config;   // as forge_config() gives it
    Skim files;       // forge's index of the current sources and their artifacts
    int lock;
} FoundryBuild;

// No other run changes the build until it is closed, which it must be even after a failure.
MUST_USE bool foundry_build_open(Arena *arena, FoundryBuild *build, const char *root, const ProjectRequest *request,
                                 Error *error);
void foundry_build_close(FoundryBuild *build);

// Runs Foundry's forge on a project.
#pragma once

#include "base/json.h"
#include "project/settings.h"

typedef struct Forge {
    const char *program, *root; // absolute
} Forge;

// Looks in PATH, the project's node_modules and ~/.foundry.
MUST_USE bool forge_find(Arena *arena, Forge *forge, const char *root, Error *error);

// The part of the project's configuration that assay reads, under the profile and overrides in the environment. The
// caller releases it.
MUST_USE json_t *forge_config(Arena *arena, const Forge *forge, Error *error);

// What the configuration asks of an invariant campaign.
MUST_USE bool forge_settings(Settings *settings, const json_t *config, Error *error);

// Builds the project into `folder`, which gets out/ and cache/, so that the project's own are left as they are.
// `solc` is a program to compile with, or null for the project's choice.
MUST_USE bool forge_build(Arena *arena, const Forge *forge, const char *folder, const char *solc, Error *error);

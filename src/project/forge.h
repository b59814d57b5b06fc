// Runs Foundry's forge on a project.
#pragma once

#include "base/json.h"
#include "project/project.h"

typedef struct Forge {
    const char *program, *root; // absolute
    const char *profile;
} Forge;

// The request's, else the environment's, else "default".
const char *forge_profile(const ProjectRequest *request);

// Looks in PATH, the project's node_modules and ~/.foundry.
MUST_USE bool forge_find(Arena *arena, Forge *forge, const char *root, Error *error);

// The part of the project's configuration that assay reads, under the profile and overrides in the environment. The
// caller releases it.
MUST_USE json_t *forge_config(Arena *arena, const Forge *forge, Error *error);

// Changes the settings that the configuration has a value for. It may be null.
MUST_USE bool forge_apply(Settings *settings, const json_t *config, Error *error);

// A line for each setting that assay ignores and that could change a verdict.
Strings forge_ignored(Arena *arena, const json_t *config);

// Builds the project into `folder`, which gets out/ and cache/, so that the project's own are left as they are.
// `solc` is a program to compile with, or null for the project's choice.
MUST_USE bool forge_build(Arena *arena, const Forge *forge, const char *folder, const char *solc, Error *error);

// The settings that name nodes, "eth_rpc_url" and "rpc_endpoints". They may hold keys, so forge_config() gives only
// whether there are any, as "names_nodes".
MUST_USE json_t *forge_nodes(Arena *arena, const Forge *forge, Error *error);

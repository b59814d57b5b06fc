// Runs Foundry's forge on a project.
#pragma once

#include "base/json.h"
#include "project/project.h"
#include "project/solidity/version.h"

typedef struct Forge {
    const char *program, *root; // absolute
    const char *profile;
    Strings settings;        // "NAME=value", for each variable that configures it
    const char *solc;        // the program or version to compile with; null if the pragmas decide
    const char *vyper;       // a program; null for the project's choice
    const char *evm_version; // once the configuration is read
    bool is_projects;        // the program came with the project
    Trust trust;
    const atomic_bool *stop; // may be null
} Forge;

// The request's, else the environment's, else "default".
const char *forge_profile(const ProjectRequest *request);

// Looks in PATH, ~/.foundry and the project's node_modules.
MUST_USE bool forge_find(Arena *arena, Forge *forge, const char *root, Error *error);

// What the forge that forge_find() gives says its version is; "" if there is none that may run. It is started only the
// first time.
const char *forge_version_text(Arena *arena, const char *root, Trust trust);

// Takes the project's profile and trust, and the FOUNDRY_ and DAPP_ variables of the environment and the project's
// .env.
void forge_take_settings(Arena *arena, Forge *forge, const Project *project);

// The value of one of those variables, or null.
const char *forge_setting(const Forge *forge, const char *name);

// False if the text, in either case, starts with the name of a setting that only concerns running or other tools.
bool forge_setting_affects_build(const char *name);

// Sets `solc` to the project's choice. False if that, or forge itself, is a program that may not run.
MUST_USE bool forge_choose_compiler(Arena *arena, Forge *forge, Error *error);

// The project's whole configuration, which the caller releases. It may hold keys, so it is never stored. `compiler` is
// the version that will build it, or 0 for the project's choice.
MUST_USE json_t *forge_config(Arena *arena, const Forge *forge, Version compiler, Error *error);

// Builds the project into `folder`, which gets out/ and cache/, so that the project's own are left as they are.
// Given files, it builds just those and what they import, and if `skips_none`, whatever the setting `skip` says.
MUST_USE bool forge_build(Arena *arena, const Forge *forge, const char *folder, Strings files, bool skips_none,
                          Error *error);

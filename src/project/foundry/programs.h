// Finds the programs that a Foundry project's files would have forge run, before forge reads those files.
#pragma once

#include "project/trust.h"

typedef struct ForgeFiles {
    const char *root, *config; // absolute: the project, and its foundry.toml
    const char *profile;
    Strings settings; // "NAME=value", from the environment and from .env
    Trust trust;
} ForgeFiles;

// True for a "NAME=value" that chooses the Solidity compiler.
bool setting_names_solc(const char *setting);

// A compiler's path made absolute. A version, or a name to find in PATH, stays as it is.
const char *programs_resolve(Arena *arena, const char *root, const char *choice);

// False unless the choice is a version, or a program that may run. `stem` and `chooser` are as for trust_check().
MUST_USE bool programs_check_choice(Arena *arena, const ForgeFiles *files, const char *choice, const char *stem,
                                    const char *chooser, Error *error);

// Checks each choice of solc that could hold for the profile. Gives a text with all that decides that choice, or null
// if one is refused.
MUST_USE const char *programs_check(Arena *arena, const ForgeFiles *files, Error *error);

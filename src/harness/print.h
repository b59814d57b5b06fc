// A harness as Solidity.
#pragma once

#include "harness/harness.h"

// The whole file, to be saved in this folder, which is absolute. It notes each part's lines.
const char *harness_print(Arena *arena, Harness *harness, const char *folder);

// How the handlers see a binding: "Vault vault".
const char *harness_declare(Arena *arena, const Binding *binding);

// True if forge builds the project, and so knows its sources by their names.
static inline bool is_built_by_forge(const Project *project) {
    return project->forge_config && !project->is_hardhat_3;
}

// Runs a project's own Hardhat.
#pragma once

#include "base/json.h"
#include "project/trust.h"

// The path of the folder's hardhat.config file, or null.
const char *hardhat_config(Arena *arena, const char *root);

// When the configuration, a file that it names by a relative path, or one that it may read unnamed was last written.
double hardhat_configured_at(Arena *arena, const char *root);

// True if Hardhat is in the node_modules of the folder or above. It is never fetched.
bool hardhat_is_installed(Arena *arena, const char *root);

MUST_USE bool hardhat_build(Arena *arena, const char *root, Trust trust, Error *error);

// The settings of a profile of Hardhat 3's Solidity tests, as forge would give them; the caller releases them. This
// runs the project's configuration.
MUST_USE json_t *hardhat_test_settings(Arena *arena, const char *root, const char *profile, Error *error);

// The path in the nearest node_modules that has it, or null.
const char *node_module_path(Arena *arena, const char *root, const char *name);

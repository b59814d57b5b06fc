// `forge config` lowers evm_version to what the compiler knows. Tests still run under one that the project has set.
#pragma once

#include "project/foundry/forge.h"

// Puts that version back in the configuration, which forge_config() gave.
MUST_USE bool evm_version_restore(Arena *arena, const Forge *forge, json_t *config, Error *error);

// The settings by which a project keeps tests from forge: match_test, no_match_test, and their like for contracts and
// paths.
#pragma once

#include "base/arena.h"
#include "base/json.h"

// Gives the key that leaves out this "test", "contract" or "path", or null if none does.
MUST_USE bool foundry_filter(Arena *arena, const char **key, const json_t *settings, const char *what, const char *name,
                             Error *error);
// The same for a contract and its file.
MUST_USE bool foundry_filter_contract(Arena *arena, const char **key, const json_t *settings, const char *path,
                                      const char *name, Error *error);

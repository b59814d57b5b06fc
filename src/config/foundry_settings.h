// Reads forge's settings, as `forge config --json` gives them, into rules.
#pragma once

#include "config/rules.h"

// The project's, as a document that the caller releases, under the `forge-config:` comments on the contract and on the
// function.
MUST_USE json_t *foundry_settings_for(Arena *arena, const Project *project, const Contract *contract,
                                      const AbiFunction *function, Error *error);

// The rules for invariants, or for tests with arguments, of which each has this call limit. They deploy nothing yet.
MUST_USE bool foundry_settings_read(Arena *arena, Rules *rules, const json_t *settings, Version forge,
                                    bool is_stateless, Error *error);

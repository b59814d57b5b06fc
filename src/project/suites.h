// Which configuration a contract is tested under. A key that is ignored and could change a verdict gets a warning.
#pragma once

#include "project/project.h"

// The project's settings for forge, or forge's defaults, under the contract's inline `forge-config` comments. Where
// its functions' comments differ, the most demanding holds.
MUST_USE bool suites_foundry_settings(Arena *arena, Settings *settings, const Project *project,
                                      const Contract *contract, Error *error);

// The settings for the contract as an Echidna or Medusa harness: from the request's `config` and `mode`, else from a
// file of a usual name that applies to it. The dialect is DIALECT_NONE if there is none.
MUST_USE bool suites_harness_settings(Arena *arena, Settings *settings, const Project *project,
                                      const Contract *contract, Error *error);

// The contracts that such configurations are for, when the user names none. Harnesses that Medusa deploys together are
// listed once, by the first.
MUST_USE bool suites_harnesses(Arena *arena, Contracts *harnesses, const Project *project, Error *error);

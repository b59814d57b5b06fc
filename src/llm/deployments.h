// A model's choice of the arguments and ether of the deployments: a subject's constructors and initialisers.
//
// In an answer it is a list of those to change, such as [{"contract": "Vault", "arguments": ["5"], "value": "0"}].
// An initialiser goes by "Vault.initialize".
#pragma once

#include "sandbox/runner.h"

// Of that list. Null if there is nothing to choose.
json_t *deployments_schema(const Subject *subject);

// The sentences of a prompt that ask for it, as the field "deployments", after a line break. "" likewise.
const char *deployments_format(Arena *arena, const Subject *subject);

// Gives the present deployments with the list's changes, or unchanged if it fails or is no list. They are tried in the
// runner, which must be restarted before its next use. Fails, with a complaint for the model in safe text, unless they
// keep the rules that the search's own do, and all succeed that were changed or succeeded before.
MUST_USE bool deployments_read(Arena *arena, Runner *runner, Sequence *chosen, Sequence present, const json_t *list,
                               Error *complaint);

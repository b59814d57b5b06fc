// Gathers a Solidity file and all that it imports.
#pragma once

#include "project/loader.h"

// Adds the target as the loader's first source, then what it imports, and sets the project's root. Appends to the JSON
// array the remappings under which the compiler finds each import among those sources.
MUST_USE bool imports_gather(Loader *loader, json_t *compiler_remappings, Error *error);

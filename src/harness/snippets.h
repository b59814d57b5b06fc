// The Solidity that a harness takes as it is, from snippets.sol.
#pragma once

#include "base/text.h"

// What every harness has: the cheatcodes, and the actors.
const char *snippet_of_base(Arena *arena);

// The one under "// == NAME", with the variable in place of each `$`.
const char *snippet_named(Arena *arena, const char *name, const char *variable);

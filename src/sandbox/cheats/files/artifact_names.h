// The artifact that a cheatcode's first argument names: one of the project as it was loaded, or else a JSON file.
#pragma once

#include "sandbox/cheats/cheat.h"

// Its creation code, or its runtime code. False after failing the cheatcode.
MUST_USE bool artifact_code(const Cheat *cheat, Bytes *code, bool is_deployed);

// Likewise.
MUST_USE bool artifact_abi(const Cheat *cheat, Abi *abi);

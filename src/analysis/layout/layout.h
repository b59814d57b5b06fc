// Where a contract keeps its state variables.
#pragma once

#include "analysis/layout/storage_type.h"

// The state variables in order: from solc's storageLayout, or else worked out from the AST. It stops short at the
// first that cannot be placed for certain, as when a base has no AST.
Layout layout_of(Arena *arena, const Project *project, const Contract *contract);

// The variables that lie in the slot itself, rather than behind a hash of it: several if they are packed.
Layout layout_at(Layout layout, Word slot);

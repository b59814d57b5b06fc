// Walks a project's folders.
#pragma once

#include "base/text.h"

// The paths of the files with this ending, at any depth. Leaves out what is hidden, every node_modules, and the
// folder's own children that are named in `skipped`.
Strings files_under(Arena *arena, const char *folder, const char *ending, Strings skipped);

// Walks a project's folders.
#pragma once

#include "base/text.h"

// The paths of the files with this ending, at any depth. Leaves out what is hidden, every node_modules, and the
// folders whose paths are in `skipped`. A folder that may not be read is listed itself, so that reading it fails.
Strings files_under(Arena *arena, const char *folder, const char *ending, Strings skipped);

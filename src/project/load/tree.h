// Walks a project's folders.
#pragma once

#include "base/text.h"

// The paths of the files with this ending, at any depth. Leaves out what is hidden, every node_modules, and the
// folders whose paths are in `skipped`. A folder that may not be read is listed itself, so that reading it fails.
Strings files_under(Arena *arena, const char *folder, const char *ending, Strings skipped);

// The paths of all files at any depth, as forge finds them: only .git is left out.
Strings all_files_under(Arena *arena, const char *folder);

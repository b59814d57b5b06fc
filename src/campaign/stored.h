// What every stored file has in common.
#pragma once

#include "base/json.h"

// Checks the document's "format" against the newest that this release knows. An error names the file.
MUST_USE bool stored_check_format(const json_t *document, int newest, const char *path, Error *error);

// A name from the code under test, made safe as part of a file's name.
const char *stored_name(Arena *arena, const char *name);

// Makes the output folder and locks it, so that two runs cannot share it. Returns a descriptor to close, or -1.
MUST_USE int stored_lock(const char *out, Error *error);

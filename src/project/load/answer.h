// What programs answered, kept in assay's cache so that they need not be started again.
#pragma once

#include "project/solidity/version.h"

// Where the cache keeps what this very file, as it is now, answered to the input. The version may be 0.
const char *answer_path(Arena *arena, const char *program, Version version, const char *input);

// The answer that is kept at such a path, or null.
const char *answer_recall(Arena *arena, const char *path);

// Only warns if it fails.
void answer_remember(const char *path, Bytes answer);

// What `program --version` prints, asked once for each state of the file; "" if it fails.
const char *answer_version_text(Arena *arena, const char *program);

// The version in that, or 0.
Version answer_version(Arena *arena, const char *program);

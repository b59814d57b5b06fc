// The hash by which GitHub's code scanning follows a line from one commit to the next: `primaryLocationLineHash`.
#pragma once

#include "base/text.h"

// What GitHub's upload-sarif action computes for that line of a file's UTF-8 text, such as "a7f2ff13bc495cf2:1".
// Lines count from 1. Null if there is no such line.
const char *line_hash(Arena *arena, Bytes text, unsigned line);

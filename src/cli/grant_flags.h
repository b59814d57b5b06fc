// The flags that let a suite reach beyond its project. Every command that runs one takes them.
#pragma once

#include "cli/flags.h"
#include "project/project.h"

bool flag_allowed_path(void *field, const char *value, Error *error);

// Rows for a command's table, given the offset of its Grants.
// clang-format off
#define GRANT_FLAGS(offset) \
    {"ffi", NULL, "let suites start any program, with your rights; only for code that you trust", flag_switch, \
     (offset) + offsetof(Grants, runs_programs)}, \
    {"allow-path", "DIR", "let suites read this folder or file, besides their project; may be repeated", \
     flag_allowed_path, offset}
// clang-format on

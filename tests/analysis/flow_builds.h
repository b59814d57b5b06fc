// Compiles one source in each way that gives its bytecode a different shape.
#pragma once

#include "check.h"
#include "project/load/skim.h"

typedef struct Build {
    Arena arena;
    Skim contracts;
    const char *description;
} Build;

// Calls `check` with each result. The source is `common`, then `old` or `current` as the compiler needs.
void for_each_build(const char *common, const char *old, const char *current, void (*check)(Build *build));

Bytes build_runtime(Build *build, const char *contract);

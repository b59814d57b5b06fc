// Which programs may run to build a project. Its author may be hostile, so by default only the user's own do.
#pragma once

#include "base/error.h"

// Which of a project's own programs may run. Hardhat's configuration is one, and nothing else can build such a project.
typedef enum Trust { TRUST_HARDHAT, TRUST_NONE, TRUST_ALL } Trust;

// Notes that the user has named this program as a compiler. That holds until the file changes.
void trust_note(Arena *arena, const char *path);

// False, with a message that says how to go on, unless the compiler that `chooser` names may run.
MUST_USE bool trust_check(Trust trust, const char *path, const char *stem, const char *chooser, Error *error);

// The folders in which solc-select and svm keep compilers, whether or not they exist.
Strings compiler_stores(Arena *arena);

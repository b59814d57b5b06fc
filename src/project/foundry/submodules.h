// Fetches a project's missing submodules, as forge would. git runs what a repository's own configuration and hooks say,
// so this is done only in one that is as `git clone` leaves it.
#pragma once

#include "base/error.h"

// For a project whose build has failed with this error. True, with the error emptied, if it fetched any. If some are
// missing and it did not, the error is told why.
bool submodules_fetch(Arena *arena, const char *root, Error *error);

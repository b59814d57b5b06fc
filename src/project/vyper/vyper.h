// Compiles Vyper sources that no build tool has settings for.
#pragma once

#include "project/load/loader.h"

// Adds the files, all that they import, and their contracts, but for those that are only modules of others. Their names
// start from the project's root, which must be set.
MUST_USE bool vyper_compile(Loader *loader, Strings paths, Error *error);

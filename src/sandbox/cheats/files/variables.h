// The environment as a suite sees it: what it has set, then the real one, then the project's .env. The real one is
// never changed.
#pragma once

#include "project/environment.h"
#include "sandbox/cheats/data/data.h"

Variables cheat_variables(const Cheat *cheat);

// The "NAME=value" settings that a program gets beyond the real environment, with a null after them.
const char *const *cheat_settings(const Cheat *cheat);

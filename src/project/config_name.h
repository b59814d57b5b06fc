// The names that Echidna's and Medusa's configuration files go by.
#pragma once

#include "base/arena.h"

// True for a YAML file with "echidna" in its name, and a JSON file with "medusa".
bool name_has_fuzzer(const char *name);

// True for those, and for NAME.config.yaml, which is one only if NAME is a contract's.
bool name_could_be_config(const char *name);

// True if a file in the folder has such a name.
bool config_files_are_in(Arena *arena, const char *folder);

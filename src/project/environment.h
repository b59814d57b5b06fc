// What a suite takes from its surroundings. The values may be secrets, so no message repeats one.
#pragma once

#include "project/project.h"

// An environment variable, or as under forge, its value in a Foundry project's .env file. Null if it is not set.
const char *environment_variable(const Project *project, const char *name);

// The URL that an alias in foundry.toml's [rpc_endpoints] stands for. A URL stands for itself.
MUST_USE const char *environment_endpoint(Arena *arena, const Project *project, const char *alias, Error *error);

// The variables of a .env file's text, as a JSON object. Null if they expand past a limit.
MUST_USE json_t *environment_parse(const char *text, Error *error);

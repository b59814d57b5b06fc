// What a suite takes from its surroundings. The values may be secrets, so no message repeats one.
#pragma once

#include "project/project.h"

// Gives a Foundry project the variables that forge would add to the environment: those of the .env in its root, then of
// the one in the working folder, if that is inside the project. They may choose the project's profile.
MUST_USE bool environment_load(Project *project, const char *root, Error *error);

// An environment variable, or else its value in a Foundry project's .env. Null if it is not set. The project's secrets
// are told of it.
const char *environment_variable(const Project *project, const char *name);

// Masks the secrets that a build tool, run in this folder, may have repeated in its error.
void environment_mask(const char *root, Error *error);

// Where the value of a variable comes from. It is null if that is not set.
typedef struct Variables {
    const char *(*look_up)(const void *context, const char *name);
    const void *context;
} Variables;

// Replaces each ${NAME}. Null if one is not set.
MUST_USE const char *environment_expand(Arena *arena, const char *text, Variables variables, Error *error);

// Those of environment_variable().
Variables environment_variables(const Project *project);

// The URL that an alias in foundry.toml's [rpc_endpoints] stands for. A URL stands for itself.
MUST_USE const char *environment_endpoint(Arena *arena, const Project *project, const char *alias, Variables variables,
                                          Error *error);

// The structs that a project's sources define. forge orders an object's fields by them.
#pragma once

#include "project/project.h"

// A struct is an object from each field's name to its type as it is spelt, in order. Mappings and functions are left
// out.

// The struct called "Name" or "Contract.Name", or null if there is none. False if several fit.
MUST_USE bool structs_find(const Project *project, const json_t **found, const char *name, Error *error);

// An array of the structs that have just the object's keys, in the order of their names; or null.
const json_t *structs_like(Arena *arena, const Project *project, const json_t *object);

// Sets of variables, by name.
#pragma once

#include "analysis/flow/flow.h"
#include "analysis/layout/layout.h"

typedef VECTOR(const char *) NameSet;

void name_set_add(NameSet *set, const char *name);

// Adds the variables that a load or store may touch. False if its slot is not known.
bool name_set_add_slot(NameSet *set, Arena *arena, Layout layout, const FlowAction *action);

// Moves the names into the arena, sorted, and frees the set.
Strings name_set_finish(NameSet *set, Arena *arena);

// The chains that forge knows by name.
#pragma once

#include "base/arena.h"

// 0 if it knows none such.
uint64_t chain_id_of(const char *name);

// Its usual one, or null.
const char *chain_name_of(Arena *arena, uint64_t id);

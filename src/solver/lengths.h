// The lengths of a call's arrays and byte strings, each known by the offset of its word in the arguments.
#pragma once

#include "subject/arguments.h"

// The most that the length there may become. 0 if that word is no length.
size_t lengths_limit_at(const Call *call, size_t place);

// Sets those at these places, which all refer to the call as it is. What grows repeats what it has.
void lengths_set(Arena *arena, const Subject *subject, Call *call, const size_t *places, size_t count, size_t length);

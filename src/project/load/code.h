// What can be read from compiled code and the compiler's notes on it.
#pragma once

#include "base/map.h"
#include "project/contract.h"

// Expands solc's compressed source map, given the Source for each of its indices. Empty where there is no source.
SourceMap code_source_map(Arena *arena, Bytes code, const char *compressed, const Map *sources);

// True if the runtime code starts as a library's does, by pushing its own address.
bool code_is_library(Bytes runtime);

void code_find_variable_ranges(Arena *arena, Contract *contract);

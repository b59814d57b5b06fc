// What can be read from compiled code and the compiler's notes on it.
#pragma once

#include "project/load/loader.h"

// Decodes hexadecimal code into the project's arena, with zeros for each library's placeholder, which becomes a link
// of the draft.
MUST_USE bool code_decode(Loader *loader, ContractDraft *draft, Bytes *code, const char *hex, Skim link_references,
                          Error *error);

// Expands solc's compressed source map. Empty where there is no source.
SourceMap code_source_map(Arena *arena, Bytes code, const char *compressed, const Compilation *compilation);

// True if the runtime code starts as a library's does, by pushing its own address.
bool code_is_library(Bytes runtime);

void code_find_variable_ranges(Arena *arena, Contract *contract);

// Names and literals for the Solidity that assay writes. Users' text reaches it only through these.
#pragma once

#include "base/text.h"
#include "evm/word.h"

// True if Solidity 0.8 takes this as the name of a function or a field.
bool spelling_is_identifier(const char *name);

// The text with its words run together, each after the first with a capital: "etherLeak".
char *spelling_camel_case(Arena *arena, const char *text, bool starts_with_capital);

// A literal in ASCII, whatever its bytes.
const char *spelling_string(Arena *arena, Bytes bytes);

const char *spelling_number(Arena *arena, Word word);

// True if the path can stand between the quotes of an import.
bool spelling_can_import(const char *path);

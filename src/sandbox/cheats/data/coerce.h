// Text as a value of a given type, as forge reads it: "0x1f", "1.5 ether", "[1, 2]", "(true, 'a b')".
#pragma once

#include "abi/value.h"

// The text must be UTF-8, followed by a NUL. The error shows `alias` in its place, unless that is null.
MUST_USE bool coerce_text(Arena *arena, AbiValue *value, const AbiType *type, Bytes text, const char *alias,
                          Error *error);

// A whole number alone: decimal, or after 0x, 0o or 0b, with any underscores. The second takes a sign.
MUST_USE bool coerce_unsigned(Word *number, Bytes text);
MUST_USE bool coerce_signed(Word *number, Bytes text);

// In decimal.
const char *signed_decimal(Arena *arena, Word number);

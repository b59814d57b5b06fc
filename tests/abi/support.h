// What the ABI tests share. Each function fails the test if its input is not valid.
#pragma once

#include "abi/print.h"
#include "check.h"

const AbiType *type_from(Arena *arena, const char *text);

// From JSON that has ' in place of ".
json_t *json_from(const char *text);
Abi abi_from(Arena *arena, const char *text);

// Encoded data from items between spaces: a number is a word, #hex is those bytes, and 'text is padded to a word.
Bytes data_from(Arena *arena, const char *items);

// Checks the text and empties it.
#define ASSERT_PRINTED(text, expected) (assert_string_equal(text_string(text), expected), text_free(text))

#define ASSERT_BYTES_EQUAL(arena, a, b) assert_string_equal(bytes_to_hex(arena, a), bytes_to_hex(arena, b))

// Words and bytes for tests: written as text, or drawn at random.
#pragma once

#include "base/random.h"
#include "evm/word.h"

// Fails the test, at the caller's line, unless two words are equal.
#define assert_word_equal(a, b) assert_string_equal(word_hex(a, 1).text, word_hex(b, 1).text)

// A decimal number, or a hexadecimal one after 0x.
Word sample_number(const char *text);

Bytes sample_hex(Arena *arena, const char *hex);

// Hexadecimal numbers between spaces, as one 32-byte word each.
Bytes sample_words(Arena *arena, const char *numbers);

Bytes sample_random_bytes(Arena *arena, Random *random, size_t size);

// Of any length, and often at an edge: near a power of two, negative, or with limbs that are all zeros or all ones.
Word sample_random_word(Random *random);

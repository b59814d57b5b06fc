// Random programs for the EVM. Most are well formed, with the branches, loops and internal functions that compilers
// emit, so that they run deep; some are damaged on purpose. They show what they computed in logs, storage and output.
#pragma once

#include "base/bytes.h"
#include "base/random.h"

// The programs call one another at consecutive addresses, and the two after those, and read this many words of input.
enum { GENERATOR_FIRST_ADDRESS = 0xc000, GENERATOR_PROGRAMS = 3, GENERATOR_INPUT_WORDS = 6 };

Bytes generator_program(Arena *arena, Random *random);

// Input that takes such a program down varied paths.
Bytes generator_input(Arena *arena, Random *random);

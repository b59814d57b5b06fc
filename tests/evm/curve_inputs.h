// Valid input for the KZG and BLS12-381 precompiles.
#pragma once

#include "precompile_calls.h"

// The output of a precompile that must accept the input.
Bytes curve_run(Arena *arena, uint64_t address, Bytes input);

// Any input that the precompile accepts. Its points are in their groups, and now and then at infinity.
Bytes curve_input(Arena *arena, Random *random, uint64_t address);

// A claim about the polynomial p(x) = x, which is true if y is z.
Bytes curve_claim(Arena *arena, Word z, Word y);

// Faults in the code under test that a harness's properties do not notice: a brief `assay mutate`.
#pragma once

#include "harness/build.h"

// A line for each of a few, in these sources, that make a difference to some sequence. The result is in the arena, and
// is empty too if the code cannot be built for faults.
Strings survivors_list(Arena *arena, Harness *harness, Sources sources, BuildOptions options);

// Finds the faults that can be planted, from the instructions that the source map names.
#pragma once

#include "analysis/source/bodies.h"
#include "mutation/fault.h"
#include "project/project.h"

typedef struct UnderTest {
    bool (*has)(void *context, const Body *function);
    void *context;
} UnderTest;

// The project's code must be literal (project/codegen.h). A fault has a patch for each copy of its source in any
// contract. They are in the order of the source, and none is judged yet, though some are known to be equivalent.
Faults planting_list(Arena *arena, const Project *project, UnderTest under_test);

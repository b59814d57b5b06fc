// Runs plain, table and fuzz tests. Each call starts from the state that set-up left.
#pragma once

#include "testing/draw.h"
#include "testing/test.h"

typedef struct Tester {
    Sandbox *sandbox;
    Drawer drawer;
    uint64_t seed;
    bool traces_passes;
} Tester;

// A test's inputs follow from the seed and its name, whatever else runs.
void tester_run(Tester *tester, TestCase *test);

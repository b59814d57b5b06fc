// Which of a project's functions are the code under test, and not a part of its suites.
#pragma once

#include "mutation/planting.h"
#include "report/checklist.h"

typedef struct TestedCode {
    const Checklist *checklist;
    const char *only;   // files and folders, with commas between; null for all but tests, mocks and dependencies
    bool has_harnesses; // their own functions count too, apart from their checks
    Map known;          // by body
} TestedCode;

// For an UnderTest, whose context it is.
bool tested_code_has(void *code, const Body *function);

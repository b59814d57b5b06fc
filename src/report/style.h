// Colour on standard output: only on a terminal, and never if NO_COLOR is set.
#pragma once

#include "subject/kind.h"

typedef struct Style {
    const char *bold, *dim, *good, *bad, *plain; // escape codes, or all empty
    const char *severity[SEVERITY_COUNT];
} Style;

const Style *style_of_output(void);

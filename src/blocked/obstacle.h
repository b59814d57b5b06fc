// A place where the search gets no further. All its text is safe to print.
#pragma once

#include "project/contract.h"

typedef struct Obstacle {
    const Contract *contract; // null if the code is not the project's
    uint32_t pc;
    Span span;             // empty without source
    Span caller;           // if that is empty or in a dependency, the line that led there; else empty
    const char *function;  // that it is in: "Vault.withdraw"
    const char *condition; // as the source has it; may be null
    const char *operands;  // of its comparison, as they were: "5 < 7"; may be null
    Strings steps;         // that get there
    const char *check;     // the property in which it is met after those; may be null
    const char *trace;     // of the calls that lead to a failure; may be null
} Obstacle;

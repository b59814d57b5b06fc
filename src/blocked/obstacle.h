// The places where the search gets no further. All their text is safe to print.
#pragma once

#include "base/vector.h"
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

typedef enum Blockage {
    BLOCKED_BY_BRANCH,  // that always goes one way
    BLOCKED_BY_FAILURE, // of a check that never passes there
    BLOCKED_UNCALLED,   // a function that nothing calls
} Blockage;

typedef struct BlockedCode {
    Blockage blockage;
    Obstacle obstacle;
    struct {
        Span *items;
        size_t count;
    } lines; // behind it: something on each that has never run
    size_t instructions;
} BlockedCode;

// A zeroed one is empty.
typedef struct Blocked {
    VECTOR(BlockedCode) list;
    Arena arena;
} Blocked;

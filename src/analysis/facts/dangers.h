// The dangerous instructions that one entry can reach, and the variables that stand in the way of each.
#pragma once

#include "analysis/flow/flow.h"
#include "analysis/layout/layout.h"

typedef enum DangerKind {
    DANGER_PAYMENT, // a call or creation that may carry ether, or a token's transfer
    DANGER_CALL,    // any other call that may change state
    DANGER_DELEGATECALL,
    DANGER_SELFDESTRUCT,
    DANGER_ASSERTION, // each of the user's, where it branches off to fail
    DANGER_ORIGIN,
    DANGER_BLOCK_VALUE,
    DANGER_KIND_COUNT,
} DangerKind;

typedef struct Danger {
    DangerKind kind;
    uint32_t pc;    // it has been reached if this instruction has run
    Strings guards; // the variables that are read on the ways to it, found by walking back through the graph
} Danger;

typedef struct Dangers {
    const Danger *items; // by pc
    size_t count;
} Dangers;

const char *danger_name(DangerKind kind);

// The source map is of the flow's code, and `reads` names all the variables that the entry reads.
Dangers dangers_find(Arena *arena, const Flow *flow, const FlowEntry *entry, SourceMap map, Layout layout,
                     Strings reads);

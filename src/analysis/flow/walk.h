// Follows the code from its start until nothing new is learnt, visiting each block once per calling context.
#pragma once

#include "analysis/flow/machine.h"

// A block in one context: an entry, a stack height, and the labels on that stack.
typedef struct BlockVisit {
    uint32_t block, entry, height;
    bool is_queued;
    Fact *facts; // what holds whenever it starts: the cells, then the stack
} BlockVisit;

// A comparison of the selector, in the dispatcher.
typedef struct SelectorTest {
    uint32_t selector;
    uint32_t matched, missed; // the block that it goes to in each case
} SelectorTest;

typedef struct FlowWalk {
    Flow *flow;
    Machine *machine;
    VECTOR(BlockVisit) visits;
    VECTOR(FlowEdge) edges;
    VECTOR(SelectorTest) tests; // the one at index i leads to entry i + 1

    VECTOR(uint32_t) queue;
    bool ignores_conditions;
    uint32_t *block_starting_at; // by pc
    Map visit_by_context, entry_by_selector, known_edges;
    Arena arena;
} FlowWalk;

// Sets the flags of the flow and of its blocks, and leaves the rest in the result.
FlowWalk walk_code(Flow *flow);
void walk_free(FlowWalk *walk);

// Adds what the visit does to the list.
void walk_list_actions(FlowWalk *walk, const BlockVisit *visit, FlowActions *actions);

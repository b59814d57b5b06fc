// The control-flow graph of runtime code, and what each of its entry functions can reach.
//
// It comes from running the code on an abstract stack, once for each set of return labels there, so an internal
// function returns only to its caller and sees that caller's constants. A branch on a constant goes one way, so give
// it deployed code, with the immutables filled in. Time and memory are bounded on any input.
#pragma once

#include "analysis/flow/graph.h"

// The code must outlast the result.
Flow *flow_new(const Code *code);
void flow_free(Flow *flow);

// If false, the code may have edges, entries and actions beyond those listed.
static inline bool flow_is_complete(const Flow *flow) {
    return !flow->has_unresolved && !flow->gave_up;
}

static inline const FlowEntry *flow_fallback(const Flow *flow) {
    return &flow->entries.items[0];
}

// Null if the dispatcher does not test for this selector.
const FlowEntry *flow_entry(const Flow *flow, uint32_t selector);

// The index of the block that holds this pc; the last block for a pc past the end.
uint32_t flow_block_at(const Flow *flow, uint32_t pc);

bool flow_contains(FlowIndices indices, uint32_t block);

// Tells where an unresolved jump went at run time. If that is news, it analyses the code again and returns true:
// blocks keep their indices, and all other pointers into the flow become invalid. Past a limit of work, it takes no
// more.
bool flow_add_edge(Flow *flow, uint32_t jump_pc, uint32_t target_pc);

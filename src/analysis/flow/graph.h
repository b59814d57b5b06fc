// The blocks, entries and actions of a flow: plain data, which the walk fills. flow.h makes one and asks of it.
#pragma once

#include "base/vector.h"
#include "evm/code.h"

// Indices into a Flow's blocks, ascending.
typedef struct FlowIndices {
    uint32_t *items;
    size_t count;
} FlowIndices;

typedef struct FlowBlock {
    uint32_t start, last; // the pcs of its first and last instructions
    bool is_reached;      // false for dead code and data
    bool is_unresolved;   // it ends in a jump whose target is not always known
    FlowIndices successors, predecessors;
} FlowBlock;

typedef enum ActionKind {
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_CALL, // any of the four
    ACTION_CREATE,
    ACTION_SELFDESTRUCT,
    ACTION_ASSERTION, // INVALID, or the code that builds Panic(0x01), which a contract's assertions may share
    ACTION_ORIGIN,
    ACTION_BLOCK_READ,
} ActionKind;

// What a storage action's `slot` says of the place that it touches.
typedef enum SlotKind {
    SLOT_UNKNOWN,
    SLOT_EXACT,
    SLOT_OFFSET,   // some way past it, as in an array of fixed size
    SLOT_HASHED,   // in the mapping or dynamic array declared there, at any depth
    SLOT_ANY_HASH, // in a mapping or dynamic array, but `slot` does not say which
} SlotKind;

typedef enum TargetKind {
    TARGET_UNKNOWN,
    TARGET_CONSTANT, // `address`
    TARGET_STORED,   // the address that starts `slot_shift` bits into `slot`
    TARGET_SELF,
} TargetKind;

// An instruction that matters, with what is known of its operands in one calling context.
typedef struct FlowAction {
    ActionKind kind;
    uint8_t opcode;
    uint32_t pc, block;
    SlotKind slot_kind;
    Word slot;

    // Calls, creations and SELFDESTRUCT.
    bool may_pay; // false if it carries no value, or a constant zero
    TargetKind target;
    Address address;
    uint8_t slot_shift;
    bool has_selector; // a hint: the selector that was put in memory on the way to the call
    uint32_t selector;
} FlowAction;

typedef struct FlowEntry {
    uint32_t selector;
    uint32_t block;     // where the dispatcher hands over
    FlowIndices blocks; // all that it can reach
    struct {
        FlowAction *items;
        size_t count;
    } actions; // by pc; an instruction appears once for each different thing that is known of it
} FlowEntry;

typedef struct FlowEdge {
    uint32_t from, to; // blocks
} FlowEdge;

typedef struct Flow {
    const Code *code;
    VECTOR(FlowBlock) blocks; // the whole code, in order
    // The first is the fallback: all that runs while no selector has matched, so also the dispatcher and `receive`.
    // The rest have a selector each.
    struct {
        FlowEntry *items;
        size_t count;
    } entries;
    bool has_unresolved; // some block is unresolved
    bool gave_up;        // on deep recursion, or at the limit of work

    VECTOR(FlowEdge) seen; // given to flow_add_edge()
    uint64_t work;         // of all its analyses
    Arena arena;
} Flow;

// The fast tier's instructions.
//
// Bytecode is translated to a register form, lazily, along the paths that really run. The translator follows the
// stack symbolically, so PUSH, DUP, SWAP, POP and constant jumps leave nothing to execute, internal functions are
// inlined, and the stack's height is always known. Static gas is summed, and charged only where paths join or where
// an instruction can tell.
#pragma once

#include "evm/opcodes.h"

// What a branch asks of its operands.
typedef enum Test { TEST_ZERO, TEST_EQUAL, TEST_LESS, TEST_SIGNED_LESS, TEST_COUNT } Test;

// Kinds below 256 are the opcodes themselves.
typedef enum OpKind {
    KIND_MOVE = 256, // out = a
    KIND_SKIP,       // goes on at `target`
    KIND_NOTE,       // gives the frame its `last_branch`, for the record of a call or an event
    KIND_JOIN,       // charges `gas` and goes on at `target`
    KIND_LOOP,       // the same, counting its turns in the Loop that follows it
    KIND_STUB,       // nothing is translated beyond here yet
    KIND_FAIL,       // ends the frame with `status`
    // The opcodes that can wrap a number or cut it short, noting in the record when they do.
    KIND_NOTED_ADD,
    KIND_NOTED_SUB,
    KIND_NOTED_MUL,
    KIND_NOTED_AND, // `a` is the mask
    KIND_NOTED_SIGNEXTEND,

    KIND_BRANCH, // the first of 2 * TEST_COUNT: goes on at `target` unless the test holds, then if it holds
    KIND_COUNT = KIND_BRANCH + 2 * TEST_COUNT,
} OpKind;

// The byte offset of a register or a constant in the cache's words.
typedef uint32_t Place;

typedef struct Op Op;
struct Op {
    const void *handler;
    Place a, b;
    union {
        struct {
            Place c, out; // with more than three operands, the next Op's a, b, c and out are the rest
        };
        Op *target;
        struct Stub *stub;
    };
    union {
        uint32_t pc;
        uint32_t branch_op;   // of a branch: its index in the feedback
        uint32_t last_branch; // of a join; 0 to keep the frame's. A HALT opcode has its own in `out`.
        uint32_t status;
    };
    union {
        int32_t gas;      // static gas that is due first
        int32_t patience; // of a branch: how many more fruitless runs it will report
    };
};

// The turns that a loop has made in one transaction.
typedef struct __attribute__((may_alias)) Loop {
    uint64_t transaction;
    uint64_t key;
    uint32_t turns, milestone;
} Loop;

static_assert(sizeof(Loop) <= sizeof(Op), "a Loop takes the place of an Op");

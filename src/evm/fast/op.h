// The fast tier's instructions.
//
// Bytecode is translated to a register form, lazily, along the paths that really run. The translator follows the
// stack symbolically, so PUSH, DUP, SWAP, POP and constant jumps leave nothing to execute, internal functions are
// inlined, and the stack's height is always known. Static gas is summed, and charged only where paths join or where
// an instruction can tell. Memory is paid for only where one can tell.
//
// What an op does never changes, unless it is a stub. So native code, which is made from ops, never goes stale.
#pragma once

#include "evm/opcodes.h"

// X(name, operands, results, class) for the ops that are neither opcodes nor jumps. primitives.h says what each does.
// clang-format off
#define PRIMITIVES(X) \
    X(MOVE,               1, 1, PURE) \
    X(LOAD_NEAR,          0, 1, PURE) \
    X(LOAD_INPUT,         0, 1, PURE) \
    X(HASH_PAIR,          0, 1, PURE) \
    X(LOAD_SLOT,          2, 1, EFFECT) \
    X(STORE_NEAR,         1, 0, EFFECT) \
    X(LOAD,               1, 1, EFFECT) \
    X(STORE,              2, 0, EFFECT) \
    X(REACH,              0, 0, EFFECT) \
    X(PAY,                0, 0, EFFECT) \
    X(CHARGE,             0, 0, EFFECT) \
    X(TURN,               0, 0, EFFECT) \
    X(NOTE_BRANCH,        0, 0, EFFECT) \
    X(NOTED_ADD,          2, 1, EFFECT) \
    X(NOTED_SUB,          2, 1, EFFECT) \
    X(NOTED_MUL,          2, 1, EFFECT) \
    X(NOTED_AND,          2, 1, EFFECT) \
    X(NOTED_SIGNEXTEND,   2, 1, EFFECT) \
    X(PLAIN_CALL,         2, 1, METERED) \
    X(PLAIN_DELEGATECALL, 2, 1, METERED) \
    X(PLAIN_STATICCALL,   2, 1, METERED) \
    X(RETURN_NEAR,        2, 0, HALT) \
    X(FAIL,               1, 0, HALT)
// clang-format on

// What a branch asks of its operands.
typedef enum Test { TEST_ZERO, TEST_EQUAL, TEST_LESS, TEST_SIGNED_LESS, TEST_COUNT } Test;

// Kinds below 256 are the opcodes themselves.
typedef enum OpKind {
    KIND_STUB = 256, // nothing is translated beyond here yet
    KIND_OPERANDS,   // never runs: its a, b, c and out are the further operands of the op before it
    KIND_GO,         // goes on at `target`, which nothing else leads to
    KIND_JOIN,       // goes on at `target`, where paths merge
    KIND_FLAG,       // reports a comparison, as a branch does
#define X(name, ...) KIND_##name,
    PRIMITIVES(X)
#undef X
        KIND_BRANCH, // the first of 2 * TEST_COUNT: goes on at `target` unless the test holds, then if it holds
    KIND_COUNT = KIND_BRANCH + 2 * TEST_COUNT,
} OpKind;

#define KIND_OF_BRANCH(test, leaves_if) (KIND_BRANCH + 2 * (test) + (leaves_if))

// The byte offset of a register or a constant in the cache's words.
typedef uint32_t Place;

enum { NARROW_BITS = 64 };

// Registers come in pairs. All but the low limb of the second is always zero, so native code writes only that.
static inline bool register_is_narrow(Place place) {
    return place / 32 % 2;
}

typedef struct Op {
    uint32_t kind : 9;
    uint32_t a_bits : 9, b_bits : 9; // no more than so many of each operand's low bits can be set
    uint32_t a_dies : 1, b_dies : 1; // nothing later reads it
    uint32_t passes_all_gas : 1;     // of a call: it stands for the GAS before it too
    uint32_t native;                 // counts arrivals here; from NATIVE_START on, the offset of its native code
    union {
        struct {
            Place a, b;
        };
        struct Stub *stub;
    };
    union {
        Place c;
        int32_t target; // in ops, from this one
    };
    union {
        Place out;
        int32_t lean; // of a branch: how many more times the interpreter has left by it than run on
    };
    union {
        uint32_t pc;
        uint32_t number;    // of a primitive
        uint32_t branch_op; // of a branch or a flag: its index in the feedback
    };
    union {
        int32_t gas;      // static gas that is due first
        int32_t patience; // of a branch or a flag: how many more fruitless runs it will report. -1 if it never does.
    };
} Op;

// The turns that a loop has made in one transaction. It takes the place of a word.
typedef struct __attribute__((may_alias)) Loop {
    uint64_t transaction;
    uint64_t key;
    uint32_t turns, milestone;
} Loop;

// The slot that an SLOAD with a constant key found last. It takes the place of a word too.
typedef struct __attribute__((may_alias)) SlotLink {
    const struct Account *account;
    struct Slot *slot;
    uint64_t collections; // the state's
} SlotLink;

// An opcode's row, or what there is of one for any other kind.
static inline OpcodeInfo kind_info(unsigned kind) {
    switch (kind) {
#define X(name, operands, results, its_class) \
    case KIND_##name: return (OpcodeInfo){#name, 0, operands, results, CLASS_##its_class};
        PRIMITIVES(X) // NOLINT(bugprone-branch-clone)
#undef X
    default: return kind < KIND_STUB ? opcode_info((uint8_t)kind) : (OpcodeInfo){.class = CLASS_FLOW};
    }
}

// The instruction set: one row per opcode, from which both tiers and every analysis are generated.
// What an opcode does is in semantics.h.
#pragma once

#include "base/common.h"

// X(name, byte, pops, pushes, static gas, class). The classes:
//   PURE     a function of its operands alone
//   EFFECT   uses the frame or the state, and may charge more gas
//   METERED  the same, and depends on exactly how much gas is left
//   HALT     ends the frame
//   FLOW     moves along the code or the stack, which each tier does in its own way
// The first row of the PUSH, DUP and SWAP families stands for all of it.
// clang-format off
#define OPCODES(X) \
    X(STOP,           0x00, 0, 0,     0, HALT) \
    X(ADD,            0x01, 2, 1,     3, PURE) \
    X(MUL,            0x02, 2, 1,     5, PURE) \
    X(SUB,            0x03, 2, 1,     3, PURE) \
    X(DIV,            0x04, 2, 1,     5, PURE) \
    X(SDIV,           0x05, 2, 1,     5, PURE) \
    X(MOD,            0x06, 2, 1,     5, PURE) \
    X(SMOD,           0x07, 2, 1,     5, PURE) \
    X(ADDMOD,         0x08, 3, 1,     8, PURE) \
    X(MULMOD,         0x09, 3, 1,     8, PURE) \
    X(EXP,            0x0a, 2, 1,    10, EFFECT) \
    X(SIGNEXTEND,     0x0b, 2, 1,     5, PURE) \
    X(LT,             0x10, 2, 1,     3, PURE) \
    X(GT,             0x11, 2, 1,     3, PURE) \
    X(SLT,            0x12, 2, 1,     3, PURE) \
    X(SGT,            0x13, 2, 1,     3, PURE) \
    X(EQ,             0x14, 2, 1,     3, PURE) \
    X(ISZERO,         0x15, 1, 1,     3, PURE) \
    X(AND,            0x16, 2, 1,     3, PURE) \
    X(OR,             0x17, 2, 1,     3, PURE) \
    X(XOR,            0x18, 2, 1,     3, PURE) \
    X(NOT,            0x19, 1, 1,     3, PURE) \
    X(BYTE,           0x1a, 2, 1,     3, PURE) \
    X(SHL,            0x1b, 2, 1,     3, PURE) \
    X(SHR,            0x1c, 2, 1,     3, PURE) \
    X(SAR,            0x1d, 2, 1,     3, PURE) \
    X(CLZ,            0x1e, 1, 1,     5, PURE) \
    X(KECCAK256,      0x20, 2, 1,    30, EFFECT) \
    X(ADDRESS,        0x30, 0, 1,     2, EFFECT) \
    X(BALANCE,        0x31, 1, 1,   100, EFFECT) \
    X(ORIGIN,         0x32, 0, 1,     2, EFFECT) \
    X(CALLER,         0x33, 0, 1,     2, EFFECT) \
    X(CALLVALUE,      0x34, 0, 1,     2, EFFECT) \
    X(CALLDATALOAD,   0x35, 1, 1,     3, EFFECT) \
    X(CALLDATASIZE,   0x36, 0, 1,     2, EFFECT) \
    X(CALLDATACOPY,   0x37, 3, 0,     3, EFFECT) \
    X(CODESIZE,       0x38, 0, 1,     2, EFFECT) \
    X(CODECOPY,       0x39, 3, 0,     3, EFFECT) \
    X(GASPRICE,       0x3a, 0, 1,     2, EFFECT) \
    X(EXTCODESIZE,    0x3b, 1, 1,   100, EFFECT) \
    X(EXTCODECOPY,    0x3c, 4, 0,   100, EFFECT) \
    X(RETURNDATASIZE, 0x3d, 0, 1,     2, EFFECT) \
    X(RETURNDATACOPY, 0x3e, 3, 0,     3, EFFECT) \
    X(EXTCODEHASH,    0x3f, 1, 1,   100, EFFECT) \
    X(BLOCKHASH,      0x40, 1, 1,    20, EFFECT) \
    X(COINBASE,       0x41, 0, 1,     2, EFFECT) \
    X(TIMESTAMP,      0x42, 0, 1,     2, EFFECT) \
    X(NUMBER,         0x43, 0, 1,     2, EFFECT) \
    X(PREVRANDAO,     0x44, 0, 1,     2, EFFECT) \
    X(GASLIMIT,       0x45, 0, 1,     2, EFFECT) \
    X(CHAINID,        0x46, 0, 1,     2, EFFECT) \
    X(SELFBALANCE,    0x47, 0, 1,     5, EFFECT) \
    X(BASEFEE,        0x48, 0, 1,     2, EFFECT) \
    X(BLOBHASH,       0x49, 1, 1,     3, EFFECT) \
    X(BLOBBASEFEE,    0x4a, 0, 1,     2, EFFECT) \
    X(POP,            0x50, 1, 0,     2, FLOW) \
    X(MLOAD,          0x51, 1, 1,     3, EFFECT) \
    X(MSTORE,         0x52, 2, 0,     3, EFFECT) \
    X(MSTORE8,        0x53, 2, 0,     3, EFFECT) \
    X(SLOAD,          0x54, 1, 1,   100, EFFECT) \
    X(SSTORE,         0x55, 2, 0,     0, METERED) \
    X(JUMP,           0x56, 1, 0,     8, FLOW) \
    X(JUMPI,          0x57, 2, 0,    10, FLOW) \
    X(PC,             0x58, 0, 1,     2, FLOW) \
    X(MSIZE,          0x59, 0, 1,     2, EFFECT) \
    X(GAS,            0x5a, 0, 1,     2, METERED) \
    X(JUMPDEST,       0x5b, 0, 0,     1, FLOW) \
    X(TLOAD,          0x5c, 1, 1,   100, EFFECT) \
    X(TSTORE,         0x5d, 2, 0,   100, EFFECT) \
    X(MCOPY,          0x5e, 3, 0,     3, EFFECT) \
    X(PUSH0,          0x5f, 0, 1,     2, FLOW) \
    X(PUSH1,          0x60, 0, 1,     3, FLOW) \
    X(DUP1,           0x80, 1, 2,     3, FLOW) \
    X(SWAP1,          0x90, 2, 2,     3, FLOW) \
    X(LOG0,           0xa0, 2, 0,   375, EFFECT) \
    X(LOG1,           0xa1, 3, 0,   750, EFFECT) \
    X(LOG2,           0xa2, 4, 0,  1125, EFFECT) \
    X(LOG3,           0xa3, 5, 0,  1500, EFFECT) \
    X(LOG4,           0xa4, 6, 0,  1875, EFFECT) \
    X(CREATE,         0xf0, 3, 1, 32000, METERED) \
    X(CALL,           0xf1, 7, 1,   100, METERED) \
    X(CALLCODE,       0xf2, 7, 1,   100, METERED) \
    X(RETURN,         0xf3, 2, 0,     0, HALT) \
    X(DELEGATECALL,   0xf4, 6, 1,   100, METERED) \
    X(CREATE2,        0xf5, 4, 1, 32000, METERED) \
    X(STATICCALL,     0xfa, 6, 1,   100, METERED) \
    X(REVERT,         0xfd, 2, 0,     0, HALT) \
    X(INVALID,        0xfe, 0, 0,     0, HALT) \
    X(SELFDESTRUCT,   0xff, 1, 0,  5000, HALT)
// clang-format on

typedef enum Opcode {
#define X(name, byte, ...) OP_##name = (byte),
    OPCODES(X)
#undef X
        OP_PUSH20 = 0x73,
    OP_PUSH32 = 0x7f,
    OP_DUP16 = 0x8f,
    OP_SWAP16 = 0x9f,
} Opcode;

typedef enum OpcodeClass {
    CLASS_UNDEFINED,
    CLASS_PURE,
    CLASS_EFFECT,
    CLASS_METERED,
    CLASS_HALT,
    CLASS_FLOW
} OpcodeClass;

// Each gives its arguments, or nothing, by the class in its name.
#define UNLESS_FLOW_PURE(...) __VA_ARGS__
#define UNLESS_FLOW_EFFECT UNLESS_FLOW_PURE
#define UNLESS_FLOW_METERED UNLESS_FLOW_PURE
#define UNLESS_FLOW_HALT UNLESS_FLOW_PURE
#define UNLESS_FLOW_FLOW(...)

#define IF_PURE_PURE(...) __VA_ARGS__
#define IF_PURE_EFFECT(...)
#define IF_PURE_METERED(...)
#define IF_PURE_HALT(...)
#define IF_PURE_FLOW(...)

#define IF_ACTS_PURE(...)
#define IF_ACTS_EFFECT(...) __VA_ARGS__
#define IF_ACTS_METERED IF_ACTS_EFFECT
#define IF_ACTS_HALT IF_ACTS_EFFECT
#define IF_ACTS_FLOW(...)

typedef struct OpcodeInfo {
    const char *name; // of the family's first member, for PUSH, DUP and SWAP; null if undefined
    uint16_t gas;
    uint8_t pops, pushes;
    OpcodeClass class;
} OpcodeInfo;

enum { STACK_LIMIT = 1024, OPERAND_LIMIT = 7 };

extern const OpcodeInfo OPCODE_ROWS[256];

static inline bool opcode_is_push(uint8_t opcode) {
    return opcode >= OP_PUSH0 && opcode <= OP_PUSH32;
}

static inline bool opcode_is_dup(uint8_t opcode) {
    return opcode >= OP_DUP1 && opcode <= OP_DUP16;
}

static inline bool opcode_is_swap(uint8_t opcode) {
    return opcode >= OP_SWAP1 && opcode <= OP_SWAP16;
}

static inline bool opcode_is_call(uint8_t opcode) {
    return opcode == OP_CALL || opcode == OP_CALLCODE || opcode == OP_DELEGATECALL || opcode == OP_STATICCALL;
}

static inline bool opcode_is_writing_call(uint8_t opcode) {
    return opcode_is_call(opcode) && opcode != OP_STATICCALL;
}

static inline bool opcode_can_wrap(uint8_t opcode) {
    return opcode == OP_ADD || opcode == OP_SUB || opcode == OP_MUL;
}

static inline bool opcode_is_create(uint8_t opcode) {
    return opcode == OP_CREATE || opcode == OP_CREATE2;
}

// The instruction's length in the code, with its immediate data.
static inline uint32_t opcode_size(uint8_t opcode) {
    return opcode_is_push(opcode) ? opcode - OP_PUSH0 + 1u : 1u;
}

// The row that stands for an opcode.
static inline uint8_t opcode_family(uint8_t opcode) {
    if (opcode < OP_PUSH1 || opcode > OP_SWAP16) return opcode;
    return opcode >= OP_SWAP1 ? OP_SWAP1 : opcode >= OP_DUP1 ? OP_DUP1 : OP_PUSH1;
}

static inline OpcodeInfo opcode_info(uint8_t opcode) {
    uint8_t family = opcode_family(opcode);
    OpcodeInfo info = OPCODE_ROWS[family];
    if (family != OP_PUSH1) {
        info.pops += opcode - family;
        info.pushes += opcode - family;
    }
    return info;
}

// Bytecode, analysed once.
#pragma once

#include "evm/opcodes.h"
#include "evm/word.h"

typedef struct Code {
    Bytes bytes;           // followed by enough STOPs that no tier checks for the end
    uint8_t *destinations; // a bit per pc: a JUMPDEST outside push data
    size_t scanned;        // they are known below this pc
    uint64_t family;       // shared by deployments that differ only in immutables and linked addresses
    bool delegates;        // it is an EIP-7702 delegation
    bool is_foreign;       // it is not for the EVM; see Vm.foreign
    bool is_hashed;
    Word hash;

    // For code in the state.
    struct Program *program; // the fast tier's translation, once it has run there
    const void *label;       // whatever the EVM's user knows about this code
    uint32_t runs;           // before it was translated
    uint32_t pins;           // reasons to keep it through state_collect()
    Arena arena;
} Code;

// Copies and analyses the bytes. The code lasts as long as the arena.
Code code_analyse(Arena *arena, Bytes bytes);

// The same with no analysis, for creation code, most of which is data. Scan through a pc before asking about it.
Code code_copy(Arena *arena, Bytes bytes);
void code_scan_through(Code *code, uint64_t pc);

Word code_hash(Code *code);

static inline bool code_is_destination(const Code *code, uint64_t pc) {
    return pc < code->bytes.size && code->destinations[pc / 8] >> pc % 8 & 1;
}

// What the PUSH at this pc pushes.
static inline Word code_pushed(const Code *code, uint32_t pc) {
    const uint8_t *push = code->bytes.data + pc;
    return word_shr(word_load(push + 1), (uint64_t)8 * (OP_PUSH32 - *push));
}

// A number for one instruction, the same in every worker and run. Different instructions rarely share one.
static inline uint32_t code_site(const Code *code, uint32_t pc) {
    return (uint32_t)code->family + pc;
}

// True, giving the address, if it is a delegation.
static inline bool code_delegates(const Code *code, Address *delegate) {
    if (!code->delegates) return false;
    *delegate = word_of_bytes(bytes_after(code->bytes, 3));
    return true;
}

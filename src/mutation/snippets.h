// The code's side of each kind of fault: instructions to put in place of one. Each is empty where it cannot be made.
#pragma once

#include "analysis/bytecode/paths.h"
#include "base/text.h"

// For a comparison: with its boundary on the other side, or for a test of equality, negated.
Bytes snippet_comparison(Arena *arena, uint8_t opcode, bool is_equality);

// How a helper of the compiler's, or a bare instruction, does arithmetic.
typedef struct Arithmetic {
    uint8_t opcode; // ADD, SUB, MUL or DIV; 0 if it does none of those
    bool is_helper, is_signed, is_checked;
    unsigned bits;
} Arithmetic;

// Finds that out by trying the helper at this entry.
Arithmetic snippet_try_helper(const Code *code, uint32_t entry);

// In place of that instruction, or of the JUMP to the helper.
Bytes snippet_other_operator(Arena *arena, Arithmetic arithmetic);
Bytes snippet_round_up(Arena *arena, Arithmetic division);

// For a JUMPI.
Bytes snippet_branch(Arena *arena, bool jumps);

// For a store.
Bytes snippet_no_store(Arena *arena);

// For the JUMP of an internal call: it returns at once, or goes to another function.
Bytes snippet_no_call(Arena *arena, InternalCall call);
Bytes snippet_other_call(Arena *arena, uint32_t entry);

Bytes snippet_push(Arena *arena, Word word);

#include "analysis/bytecode/invalid.h"

// Before 0.8, compilers also used INVALID for their own checks: of an index, a divisor, an enum or the call's value.
// Each tests a copy of the operand, which a user's assert has no reason to keep.
static bool looks_like_compiler_check(const Code *code, uint32_t start, uint32_t invalid) {
    enum { DUP2 = OP_DUP1 + 1 };
    uint8_t before[4] = {0}; // the latest instructions other than ISZERO, the nearest first
    for (uint32_t pc = start; pc < invalid; pc += opcode_size(code->bytes.data[pc])) {
        if (code->bytes.data[pc] == OP_ISZERO) continue;
        memmove(before + 1, before, sizeof before - 1);
        before[0] = code->bytes.data[pc];
    }
    uint8_t test = before[2];
    return before[0] != OP_JUMPI || test == OP_CALLVALUE || test == DUP2 ||
           ((test == OP_LT || test == OP_GT) && before[3] == DUP2);
}

bool invalid_is_assert(const Code *code, uint32_t start, uint32_t invalid, Span span) {
    return span.source ? span_is_assert(span) : !looks_like_compiler_check(code, start, invalid);
}

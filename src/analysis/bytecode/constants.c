#include "analysis/bytecode/constants.h"

#include "analysis/bytecode/extent.h"

static bool is_selector(const uint8_t *push) {
    if (*push != OP_PUSH1 + 3) return false;
    const uint8_t *next = push + opcode_size(*push);
    next += opcode_is_dup(*next);
    return (*next == OP_EQ || *next == OP_GT) && opcode_is_push(next[1]);
}

void constants_collect(Words *constants, const Code *code) {
    const uint8_t *bytes = code->bytes.data;
    Word earlier = {0};
    for (uint32_t pc = 0, end = extent_of_instructions(code); pc < end; pc += opcode_size(bytes[pc])) {
        if (!opcode_is_push(bytes[pc])) continue;
        Word value = code_pushed(code, pc);
        uint8_t next = bytes[pc + opcode_size(bytes[pc])];
        bool is_label = bytes[pc] > OP_PUSH1 && code_is_destination(code, word_clamp(value));
        if (next == OP_SHL)
            vector_push(constants, word_shl(earlier, word_clamp(value)));
        else if (next == OP_NOT)
            vector_push(constants, word_not(value));
        else if (!is_label && !is_selector(bytes + pc))
            vector_push(constants, value);
        earlier = value;
    }
}

bool constants_hold_selector(const Code *code, uint32_t selector) {
    Words constants = {0};
    constants_collect(&constants, code);
    selector = __builtin_bswap32(selector);
    bool holds = false;
    FOR_EACH (constant, &constants) {
        uint8_t bytes[WORD_SIZE];
        word_store(bytes, *constant);
        holds = holds || memmem(bytes, sizeof bytes, &selector, sizeof selector);
    }
    vector_free(&constants);
    return holds;
}

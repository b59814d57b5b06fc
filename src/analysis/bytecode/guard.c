#include "analysis/bytecode/guard.h"

enum { HEIGHT_LIMIT = 64, STEP_LIMIT = 512 };

// The top of a stack, where only pushed numbers are known. Those are enough to follow the routines that encode an
// error.
typedef struct Labels {
    uint64_t items[HEIGHT_LIMIT]; // the top first; each is its number plus one, or 0 if that is not known
} Labels;

static void push(Labels *stack, uint64_t item) {
    memmove(stack->items + 1, stack->items, (HEIGHT_LIMIT - 1) * sizeof item);
    stack->items[0] = item;
}

static void pop(Labels *stack) {
    memmove(stack->items, stack->items + 1, (HEIGHT_LIMIT - 1) * sizeof *stack->items);
    stack->items[HEIGHT_LIMIT - 1] = 0;
}

static void perform(Labels *stack, const Code *code, uint32_t pc) {
    uint8_t opcode = code->bytes.data[pc];
    if (opcode_is_push(opcode)) {
        push(stack, word_clamp(code_pushed(code, pc)) + 1);
    } else if (opcode_is_dup(opcode)) {
        push(stack, stack->items[opcode - OP_DUP1]);
    } else if (opcode_is_swap(opcode)) {
        uint64_t *deep = &stack->items[opcode - OP_SWAP1 + 1], top = stack->items[0];
        stack->items[0] = *deep;
        *deep = top;
    } else {
        for (int i = 0; i < opcode_info(opcode).pops; i++) pop(stack);
        for (int i = 0; i < opcode_info(opcode).pushes; i++) push(stack, 0);
    }
}

static uint32_t start_of_block(const Code *code, uint32_t last) {
    uint32_t start = 0;
    for (uint32_t pc = 0; pc < last; pc += opcode_size(code->bytes.data[pc]))
        if (code->bytes.data[pc] == OP_JUMPDEST || code->bytes.data[pc] == OP_JUMPI) start = pc + 1;
    return start;
}

bool guard_refuses(const Code *code, uint32_t branch, bool jumps) {
    Labels stack = {0};
    uint32_t pc = start_of_block(code, branch);
    for (; pc < branch; pc += opcode_size(code->bytes.data[pc])) perform(&stack, code, pc);
    for (int step = 0; step < STEP_LIMIT; step++) {
        uint8_t opcode = code->bytes.data[pc];
        if (opcode == OP_REVERT || opcode == OP_INVALID) return true;
        if (opcode == OP_STOP || opcode == OP_RETURN || opcode == OP_SELFDESTRUCT || (opcode == OP_JUMPI && step))
            return false;
        uint64_t label = stack.items[0];
        perform(&stack, code, pc);
        if (opcode != OP_JUMP && !(opcode == OP_JUMPI && jumps))
            pc += opcode_size(opcode);
        else if (code_is_destination(code, label - 1))
            pc = (uint32_t)label - 1;
        else
            return label != 0; // as `throw` once did
    }
    return false;
}

#include "project/load/code.h"

#include "base/vector.h"
#include "evm/opcodes.h"

static bool pushes_zeros(Bytes code, size_t pc, uint8_t push) {
    size_t size = opcode_size(push) - 1;
    return pc + size < code.size && code.data[pc] == push &&
           word_is_zero(word_of_bytes((Bytes){code.data + pc + 1, size}));
}

bool code_is_library(Bytes runtime) {
    return pushes_zeros(runtime, 0, OP_PUSH20);
}

// The compiler pushes a true zero in the shortest way, so 32 zero bytes are room for an immutable. Many kinds of
// artifact have no list of them.
void code_find_variable_ranges(Arena *arena, Contract *contract) {
    Bytes code = contract->runtime;
    VECTOR(CodeRange) ranges = {0};
    if (code_is_library(code)) vector_push(&ranges, (CodeRange){1, ADDRESS_SIZE});
    for (size_t pc = 0; pc < code.size; pc += opcode_size(code.data[pc]))
        if (pushes_zeros(code, pc, OP_PUSH32)) vector_push(&ranges, (CodeRange){(uint32_t)pc + 1, WORD_SIZE});
    contract->variable_ranges.items = ARENA_COPY_ITEMS(arena, ranges);
    contract->variable_ranges.count = ranges.count;
    vector_free(&ranges);
}

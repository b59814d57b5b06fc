#include "evm/fast/entry_points.h"

enum { PUSH4 = OP_PUSH1 + 3, ENTRY_POINT_LIMIT = 1024 };

// 0 unless the instruction pushes what may be a selector.
static uint32_t selector_at(const Code *code, uint32_t pc) {
    return code->bytes.data[pc] == PUSH4 ? (uint32_t)code_pushed(code, pc).limb[0] : 0;
}

EntryPoints entry_points_new(Arena *arena, const Code *code) {
    const uint8_t *bytes = code->bytes.data;
    uint32_t count = 0, size = 1;
    for (uint32_t pc = 0; pc < code->bytes.size; pc += opcode_size(bytes[pc])) count += selector_at(code, pc) != 0;
    count = MIN(count, ENTRY_POINT_LIMIT);
    while (size < 2 * count) size *= 2;

    EntryPoints entry_points = {.items = ARENA_ARRAY(arena, EntryPoint, size), .mask = size - 1};
    for (uint32_t pc = 0; count; pc += opcode_size(bytes[pc])) {
        uint32_t selector = selector_at(code, pc), i = selector & entry_points.mask;
        if (!selector) continue;
        while (entry_points.items[i].usual.selector && entry_points.items[i].usual.selector != selector)
            i = (i + 1) & entry_points.mask;
        entry_points.items[i].usual.selector = selector;
        count--;
    }
    return entry_points;
}

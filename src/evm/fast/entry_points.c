#include "evm/fast/entry_points.h"

enum { PUSH4 = OP_PUSH1 + 3, DOOR_LIMIT = 1024 };

// 0 unless the instruction pushes what may be a selector.
static uint32_t selector_at(const Code *code, uint32_t pc) {
    return code->bytes.data[pc] == PUSH4 ? (uint32_t)code_pushed(code, pc).limb[0] : 0;
}

Doors doors_new(Arena *arena, const Code *code) {
    const uint8_t *bytes = code->bytes.data;
    uint32_t count = 0, size = 1;
    for (uint32_t pc = 0; pc < code->bytes.size; pc += opcode_size(bytes[pc])) count += selector_at(code, pc) != 0;
    count = MIN(count, DOOR_LIMIT);
    while (size < 2 * count) size *= 2;

    Doors doors = {ARENA_ARRAY(arena, Door, size), size - 1, NULL};
    for (uint32_t pc = 0; count; pc += opcode_size(bytes[pc])) {
        uint32_t selector = selector_at(code, pc), i = selector & doors.mask;
        if (!selector) continue;
        while (doors.items[i].usual.selector && doors.items[i].usual.selector != selector) i = (i + 1) & doors.mask;
        doors.items[i].usual.selector = selector;
        count--;
    }
    return doors;
}

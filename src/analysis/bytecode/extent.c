#include "analysis/bytecode/extent.h"

#include "base/map.h"

enum { COPY_WINDOW = 16 }; // instructions between the push of a data offset and its CODECOPY

static bool ends_block(uint8_t opcode) {
    return opcode == OP_JUMP || opcode_info(opcode).class == CLASS_HALT;
}

// Compilers end the code with a CBOR map, then its length in two bytes.
static uint32_t without_metadata(Bytes code) {
    if (code.size < 2) return (uint32_t)code.size;
    size_t length = (size_t)code.data[code.size - 2] << 8 | code.data[code.size - 1];
    if (length < 2 || length + 2 > code.size) return (uint32_t)code.size;
    const uint8_t *map = code.data + code.size - 2 - length;
    bool is_map_with_text_key = map[0] >> 4 == 0xa && map[1] >> 4 == 0x6;
    return (uint32_t)(is_map_with_text_key ? (size_t)(map - code.data) : code.size);
}

static bool is_copied_soon(const Code *code, uint32_t pc) {
    for (int i = 0; i < COPY_WINDOW && pc < code->bytes.size; i++, pc += opcode_size(code->bytes.data[pc]))
        if (code->bytes.data[pc] == OP_CODECOPY) return true;
    return false;
}

uint32_t extent_of_instructions(const Code *code) {
    const uint8_t *bytes = code->bytes.data;
    uint32_t end = without_metadata(code->bytes), pc = 0, last_pc = 0;
    uint64_t farthest_jump = 0;
    Map copied = {0};
    bool last_is_dead = false, is_dead = false;
    for (; pc < end; last_pc = pc, pc += opcode_size(bytes[pc])) {
        last_is_dead = is_dead;
        is_dead = pc && bytes[pc] != OP_JUMPDEST && (is_dead || ends_block(bytes[last_pc]));
        // Data starts where nothing runs into it or jumps past it, and something copies from it.
        if (pc > farthest_jump && (is_dead || ends_block(bytes[last_pc])) && map_find(&copied, pc)) break;
        if (!opcode_is_push(bytes[pc])) continue;
        uint64_t pushed = word_clamp(code_pushed(code, pc));
        uint8_t next = bytes[pc + opcode_size(bytes[pc])];
        if ((next == OP_JUMP || next == OP_JUMPI) && code_is_destination(code, pushed))
            farthest_jump = MAX(farthest_jump, pushed);
        else if (is_copied_soon(code, pc) && !code_is_destination(code, pushed))
            map_add(&copied, pushed);
    }
    map_free(&copied);
    if (pc >= end) last_is_dead = is_dead;
    // A STOP or INVALID that nothing can reach is the compiler's fence before the data.
    bool is_fence = last_is_dead && (bytes[last_pc] == OP_STOP || bytes[last_pc] == OP_INVALID);
    return is_fence && pc < code->bytes.size ? last_pc : MIN(pc, end);
}

bool extent_has_opcode(const Code *code, bool (*is_wanted)(uint8_t opcode)) {
    for (uint32_t pc = 0, end = extent_of_instructions(code); pc < end; pc += opcode_size(code->bytes.data[pc]))
        if (is_wanted(code->bytes.data[pc])) return true;
    return false;
}

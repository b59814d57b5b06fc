#include "evm/code.h"

#include "evm/keccak.h"

enum { PADDING = WORD_SIZE + 1 }; // a PUSH32 in the last byte, then a STOP

Code code_copy(Arena *arena, Bytes bytes) {
    uint8_t *padded = arena_take(arena, bytes.size + PADDING);
    if (bytes.size) memcpy(padded, bytes.data, bytes.size);
    memset(padded + bytes.size, OP_STOP, PADDING);
    return (Code){.bytes = {padded, bytes.size}, .destinations = arena_alloc(arena, bytes.size / 8 + 1)};
}

// Extends the hash by each opcode on the way.
ALWAYS_INLINE uint64_t scan(Code *code, size_t end, uint64_t hash) {
    const uint8_t *bytes = code->bytes.data;
    uint8_t *destinations = code->destinations;
    size_t pc = code->scanned;
    for (; pc < end; pc += opcode_size(bytes[pc])) {
        destinations[pc / 8] |= (uint8_t)((bytes[pc] == OP_JUMPDEST) << pc % 8);
        hash = (hash ^ bytes[pc]) * 0x100000001b3;
    }
    code->scanned = pc;
    return hash;
}

void code_scan_through(Code *code, uint64_t pc) {
    if (pc < code->bytes.size) scan(code, pc + 1, 0);
}

Code code_analyse(Arena *arena, Bytes bytes) {
    Code code = code_copy(arena, bytes);
    code.family = hash_mix(0, scan(&code, bytes.size, bytes.size));
    code.delegates = bytes.size == 3 + ADDRESS_SIZE && memcmp(bytes.data, "\xef\x01\x00", 3) == 0;
    return code;
}

Word code_hash(Code *code) {
    if (!code->is_hashed) code->hash = keccak(code->bytes);
    code->is_hashed = true;
    return code->hash;
}

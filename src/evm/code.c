#include "evm/code.h"

#include "evm/keccak.h"

enum { PADDING = WORD_SIZE + 1 }; // a PUSH32 in the last byte, then a STOP

Code code_analyse(Arena *arena, Bytes bytes) {
    uint8_t *padded = arena_take(arena, bytes.size + PADDING);
    if (bytes.size) memcpy(padded, bytes.data, bytes.size);
    memset(padded + bytes.size, OP_STOP, PADDING);
    uint8_t *destinations = arena_alloc(arena, bytes.size / 8 + 1);
    uint64_t family = bytes.size;
    for (size_t pc = 0; pc < bytes.size; pc += opcode_size(padded[pc])) {
        destinations[pc / 8] |= (uint8_t)((padded[pc] == OP_JUMPDEST) << pc % 8);
        family = (family ^ padded[pc]) * 0x100000001b3;
    }
    return (Code){.bytes = {padded, bytes.size},
                  .destinations = destinations,
                  .family = hash_mix(0, family),
                  .delegates = bytes.size == 3 + ADDRESS_SIZE && memcmp(padded, "\xef\x01\x00", 3) == 0};
}

Word code_hash(Code *code) {
    if (!code->is_hashed) code->hash = keccak(code->bytes);
    code->is_hashed = true;
    return code->hash;
}

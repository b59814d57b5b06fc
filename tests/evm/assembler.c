#include "assembler.h"

#include <ctype.h>

#include "base/map.h"
#include "base/text.h"
#include "check.h"
#include "samples.h"

#define NOT_PLACED SIZE_MAX

void assembler_add(Assembler *assembler, Bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++) vector_push(&assembler->code, bytes.data[i]);
}

void assembler_push(Assembler *assembler, Word value) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, value);
    size_t size = (word_bit_length(value) + 7) / 8;
    ASSEMBLER_ADD(assembler, (uint8_t)(OP_PUSH0 + size));
    assembler_add(assembler, (Bytes){bytes + WORD_SIZE - size, size});
}

Label assembler_new_label(Assembler *assembler) {
    vector_push(&assembler->labels, NOT_PLACED);
    return (Label)assembler->labels.count - 1;
}

void assembler_push_label(Assembler *assembler, Label label) {
    vector_push(&assembler->uses, (LabelUse){label, assembler->code.count + 1});
    ASSEMBLER_ADD(assembler, OP_PUSH0 + 2, 0, 0);
}

void assembler_place(Assembler *assembler, Label label) {
    assembler->labels.items[label] = assembler->code.count;
    ASSEMBLER_ADD(assembler, OP_JUMPDEST);
}

Bytes assembler_finish(Assembler *assembler, Arena *arena) {
    FOR_EACH (use, &assembler->uses) {
        size_t pc = assembler->labels.items[use->label];
        if (pc > UINT16_MAX) fail_msg("label %u is not placed within the reach of a PUSH2", use->label);
        assembler->code.items[use->offset] = (uint8_t)(pc >> 8);
        assembler->code.items[use->offset + 1] = (uint8_t)pc;
    }
    Bytes code = bytes_copy(arena, (Bytes){assembler->code.items, assembler->code.count});
    vector_free(&assembler->code);
    vector_free(&assembler->labels);
    vector_free(&assembler->uses);
    return code;
}

static uint8_t opcode_named(const char *name) {
    if (string_starts_with(name, "DUP")) return (uint8_t)(OP_DUP1 - 1 + sample_number(name + 3).limb[0]);
    if (string_starts_with(name, "SWAP")) return (uint8_t)(OP_SWAP1 - 1 + sample_number(name + 4).limb[0]);
    for (size_t opcode = 0; opcode < COUNT_OF(OPCODE_ROWS); opcode++)
        if (OPCODE_ROWS[opcode].name && string_equal(OPCODE_ROWS[opcode].name, name)) return (uint8_t)opcode;
    fail_msg("no such opcode: %s", name);
    return OP_INVALID;
}

static Label label_named(Assembler *assembler, Map *labels, const char *name, size_t length) {
    uint64_t key = hash_bytes(name, length);
    if (!map_find(labels, key)) map_at(labels, key)->number = assembler_new_label(assembler);
    return (Label)map_at(labels, key)->number;
}

Bytes assemble(Arena *arena, const char *source) {
    Assembler assembler = {0};
    Map labels = {0};
    char *rest = arena_string(arena, source);
    for (const char *word; (word = strtok_r(rest, " \n", &rest));) {
        size_t last = strlen(word) - 1;
        if (word[0] == '@')
            assembler_push_label(&assembler, label_named(&assembler, &labels, word + 1, last));
        else if (word[last] == ':')
            assembler_place(&assembler, label_named(&assembler, &labels, word, last));
        else if (isdigit((unsigned char)word[0]))
            assembler_push(&assembler, sample_number(word));
        else
            ASSEMBLER_ADD(&assembler, opcode_named(word));
    }
    map_free(&labels);
    return assembler_finish(&assembler, arena);
}

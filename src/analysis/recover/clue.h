// How a word depends on the calldata, and what the instructions that use it give away about the arguments.
#pragma once

#include "analysis/recover/shape.h"

typedef enum ClueKind {
    CLUE_UNKNOWN,
    CLUE_CONSTANT,
    CLUE_PAYMENT, // not zero
    CLUE_WORD,    // the slot, as it was read
    CLUE_POINTER, // the slot and the offsets above it, plus `offset`
    CLUE_ROOM,    // the size of the calldata, less such a pointer
    CLUE_NEGATED, // whether the slot is zero
    CLUE_CLEANED, // the slot, cut down to `type` and `bits`
} ClueKind;

typedef struct Clue {
    Word word; // unless it is constant, an example, which serves to tell places in memory apart
    uint64_t offset;
    uint32_t block; // for a word, the reader's count of blocks when it was read
    uint16_t slot, bits;
    uint8_t kind, type;
} Clue;

typedef struct ClueReader {
    CalldataShape shape;
    uint32_t block; // counts the blocks that have run
} ClueReader;

static inline Clue clue_constant(Word word) {
    return (Clue){.kind = CLUE_CONSTANT, .word = word};
}

static inline bool clue_is_nonzero(const Clue *clue) {
    return clue->kind == CLUE_PAYMENT || (clue->kind == CLUE_ROOM && !clue->slot && !clue->offset);
}

// The word of calldata that is this many bytes past the pointer.
Clue clue_load(ClueReader *reader, const Clue *pointer, uint64_t skip);

// Calldata is copied to memory.
void clue_note_copy(ClueReader *reader, const Clue *pointer, const Clue *size);

// The result of EXP or a pure instruction. `in` has the top of the stack first, and room for three.
// The calldata is taken to be as long as any check asks.
Clue clue_compute(ClueReader *reader, uint8_t opcode, const Clue *in);

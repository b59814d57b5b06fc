#include "analysis/recover/clue.h"

#include "evm/stepper.h"

enum { EXAMPLE_LENGTH = 2 };

static bool is_pointer(const Clue *clue) {
    return clue->kind == CLUE_WORD || clue->kind == CLUE_POINTER;
}

// Modulo 2^64, so that adding a negative constant subtracts.
static uint64_t offset_of(const Clue *clue) {
    return clue->kind == CLUE_CONSTANT ? clue->word.limb[0] : clue->offset;
}

Clue clue_load(ClueReader *reader, const Clue *pointer, uint64_t skip) {
    if (pointer->kind != CLUE_CONSTANT && !is_pointer(pointer)) return (Clue){0};
    uint16_t slot = shape_slot(&reader->shape, pointer->slot, offset_of(pointer) + skip);
    if (!slot) return (Clue){0};
    // An argument may be an index, and a word behind an offset may be a length.
    Word example = word_of(pointer->slot ? EXAMPLE_LENGTH : 0);
    return (Clue){.kind = CLUE_WORD, .slot = slot, .word = example, .block = reader->block};
}

void clue_note_copy(ClueReader *reader, const Clue *pointer, const Clue *size) {
    if (size->kind == CLUE_WORD) shape_note_stride(&reader->shape, size->slot, 1);
    if (pointer->kind == CLUE_CONSTANT && size->kind == CLUE_CONSTANT)
        shape_note_end(&reader->shape, SHAPE_ROOT, offset_of(pointer) + offset_of(size));
}

static Clue add(CalldataShape *shape, const Clue *a, const Clue *b) {
    if (a->kind == CLUE_ROOM && b->kind == CLUE_CONSTANT)
        return (Clue){.kind = CLUE_ROOM, .slot = a->slot, .offset = a->offset - offset_of(b)};
    if (!is_pointer(a)) return (Clue){0};
    Clue sum = {.kind = CLUE_POINTER, .slot = a->slot, .offset = a->offset + offset_of(b)};
    if (b->kind == CLUE_CONSTANT) return sum;
    if (is_pointer(b) && shape->slots[a->slot].parent == b->slot) {
        shape_note_stride(shape, a->slot, 1); // or it is an offset, which shows once something is read through it
        return sum;
    }
    // Any item of an array stands for the first.
    return b->kind == CLUE_UNKNOWN && shape->slots[a->slot].child ? sum : (Clue){0};
}

static Clue cleaned(ClueReader *reader, const Clue *word, AbiKind kind, unsigned bits) {
    // A function's body narrows words too. Coder v1 cleans at once, but leaves the items of arrays for later.
    bool is_item = reader->shape.slots[word->slot].parent != SHAPE_ROOT;
    bool is_decoding = word->block == reader->block || kind == ABI_ADDRESS || (is_item && kind != ABI_BOOL);
    if (is_decoding && !reader->shape.is_v2) shape_note_kind(&reader->shape, word->slot, kind, bits);
    return (Clue){.kind = CLUE_CLEANED, .slot = word->slot, .type = kind, .bits = bits};
}

static Clue masked(ClueReader *reader, const Clue *word, Word mask) {
    unsigned low = word_bit_length(mask), cleared = word_bit_length(word_not(mask));
    if (low % 8 || cleared % 8 || !low || !cleared) return (Clue){0};
    if (word_equal(mask, word_mask(low)))
        return cleaned(reader, word, low == 8 * ADDRESS_SIZE ? ABI_ADDRESS : ABI_UINT, low);
    if (word_equal(word_not(mask), word_mask(cleared)))
        return cleaned(reader, word, ABI_FIXED_BYTES, WORD_BITS - cleared);
    return (Clue){0};
}

// The rules that hold with the operands in either order. It is tried on both.
static Clue combine(ClueReader *reader, uint8_t opcode, const Clue *a, const Clue *b) {
    if (opcode == OP_ADD) return add(&reader->shape, a, b);
    if (opcode == OP_EQ && clue_is_nonzero(a) && b->kind == CLUE_CONSTANT && word_is_zero(b->word)) return *b;
    if (a->kind != CLUE_WORD) return (Clue){0};
    if (b->kind == CLUE_CONSTANT && opcode == OP_AND) return masked(reader, a, b->word);
    if (b->kind == CLUE_CONSTANT && opcode == OP_MUL) shape_note_stride(&reader->shape, a->slot, word_clamp(b->word));
    if (b->kind == CLUE_CLEANED && b->slot == a->slot && (opcode == OP_EQ || opcode == OP_SUB || opcode == OP_XOR))
        shape_note_kind(&reader->shape, a->slot, b->type, b->bits);
    if (opcode == OP_SLT || opcode == OP_SGT || opcode == OP_SDIV || opcode == OP_SMOD)
        shape_note_kind(&reader->shape, a->slot, ABI_INT, WORD_BITS);
    return (Clue){0};
}

static Clue too_short(ClueReader *reader, const Clue *room, const Clue *needed, bool is_signed) {
    shape_note_end(&reader->shape, room->slot, room->offset + offset_of(needed));
    reader->shape.is_v2 |= is_signed; // only v2 compares sizes as signed numbers
    return clue_constant(word_of(0));
}

static Clue derive(ClueReader *reader, uint8_t opcode, const Clue *a, const Clue *b) {
    CalldataShape *shape = &reader->shape;
    bool is_on_word = a->kind == CLUE_CONSTANT && b->kind == CLUE_WORD;
    uint64_t number = word_clamp(a->word);
    switch (opcode) {
    case OP_ISZERO:
        if (clue_is_nonzero(a)) return clue_constant(word_of(0));
        if (a->kind == CLUE_WORD) return (Clue){.kind = CLUE_NEGATED, .slot = a->slot, .block = a->block};
        return a->kind == CLUE_NEGATED ? cleaned(reader, a, ABI_BOOL, 1) : (Clue){0};
    case OP_SIGNEXTEND:
        return is_on_word && number < WORD_SIZE ? cleaned(reader, b, ABI_INT, 8 * (number + 1)) : (Clue){0};
    case OP_SHL:
        if (is_on_word && number < 64) shape_note_stride(shape, b->slot, UINT64_C(1) << number);
        break;
    case OP_BYTE:
        if (b->kind == CLUE_WORD) shape_note_kind(shape, b->slot, ABI_FIXED_BYTES, WORD_BITS);
        break;
    case OP_SUB:
        if (a->kind != CLUE_ROOM || (b->kind != CLUE_CONSTANT && !is_pointer(b))) break;
        if (b->kind == CLUE_WORD) shape_note_stride(shape, b->slot, 1);
        return (Clue){.kind = CLUE_ROOM, .slot = MAX(a->slot, b->slot), .offset = a->offset + offset_of(b)};
    case OP_LT:
    case OP_SLT:
        if (a->kind == CLUE_ROOM && b->kind == CLUE_CONSTANT) return too_short(reader, a, b, opcode == OP_SLT);
        break;
    case OP_GT:
    case OP_SGT:
        if (b->kind == CLUE_ROOM && a->kind == CLUE_CONSTANT) return too_short(reader, b, a, opcode == OP_SGT);
        break;
    default: break;
    }
    Clue result = combine(reader, opcode, a, b);
    return result.kind ? result : combine(reader, opcode, b, a);
}

Clue clue_compute(ClueReader *reader, uint8_t opcode, const Clue *in) {
    bool is_constant = true;
    for (unsigned i = 0; i < OPCODE_ROWS[opcode].pops; i++) is_constant &= in[i].kind == CLUE_CONSTANT;
    if (opcode == OP_EXP && word_clamp(in[1].word) > WORD_BITS) return (Clue){0}; // its cost grows with the exponent
    Word word = opcode_compute(opcode, (Word[]){in[0].word, in[1].word, in[2].word});
    if (is_constant) return clue_constant(word);
    Clue result = derive(reader, opcode, &in[0], &in[1]);
    if (result.kind != CLUE_CONSTANT) result.word = word;
    return result;
}

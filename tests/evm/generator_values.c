#include "generator_values.h"

#include "generator.h"
#include "samples.h"

void emit_op(Emitter *e, unsigned opcode) {
    OpcodeInfo info = opcode_info((uint8_t)opcode);
    assert(e->height >= info.pops);
    e->height = e->height - info.pops + info.pushes;
    ASSEMBLER_ADD(&e->assembler, (uint8_t)opcode);
}

static void emit_word(Emitter *e, Word word) {
    assembler_push(&e->assembler, word);
    e->height++;
}

void emit_number(Emitter *e, uint64_t number) {
    emit_word(e, word_of(number));
}

void emit_label(Emitter *e, Label label) {
    assembler_push_label(&e->assembler, label);
    e->height++;
}

void emit_disguise(Emitter *e) {
    ASSEMBLER_ADD(&e->assembler, OP_CALLDATASIZE, OP_XOR, OP_CALLDATASIZE, OP_XOR);
}

// Favours what the translator treats specially: 0, 1, powers of two, masks and jump destinations.
static void emit_constant(Emitter *e) {
    static const unsigned WIDTHS[] = {1,  2,   7,   8,   9,   32,  62,  63,  64,  65,
                                      96, 128, 159, 160, 161, 192, 193, 248, 255, 256};
    switch (emitter_pick(e, 10)) {
    case 0:
    case 1:
    case 2: emit_number(e, emitter_pick(e, 4)); break;
    case 3: emit_number(e, EMITTER_ANY(e, WIDTHS)); break;
    case 4: emit_word(e, word_shl(word_of(1), EMITTER_ANY(e, WIDTHS))); break;
    case 5:
    case 6: emit_word(e, word_mask(EMITTER_ANY(e, WIDTHS))); break;
    case 7: emit_label(e, emitter_pick(e, (unsigned)e->assembler.labels.count)); break;
    default: emit_word(e, sample_random_word(e->random));
    }
}

static void emit_input(Emitter *e) {
    emit_number(e, (uint64_t)WORD_SIZE * emitter_pick(e, GENERATOR_INPUT_WORDS));
    emit_op(e, OP_CALLDATALOAD);
}

// A word that the translator knows to be short, and that tends to fill its width.
static void emit_narrow(Emitter *e) {
    if (emitter_one_in(e, 3)) {
        emit_number(e, emitter_pick(e, 8));
        return;
    }
    emit_input(e);
    emit_op(e, OP_NOT);
    emit_word(e, word_mask(1 + emitter_pick(e, 6)));
    emit_op(e, OP_AND);
}

void emit_masks(Emitter *e) {
    emit_op(e, OP_DUP1);
    for (unsigned bits = 1; bits <= 12; bits++) {
        emit_op(e, OP_DUP1 + 1);
        emit_word(e, word_mask(bits));
        emit_op(e, OP_AND);
        emit_op(e, OP_ADD);
    }
    emit_op(e, OP_XOR);
}

static void emit_leaf(Emitter *e) {
    static const uint8_t READS[] = {
        OP_ADDRESS, OP_ORIGIN, OP_CALLER,    OP_CALLVALUE, OP_CALLDATASIZE, OP_CODESIZE,    OP_RETURNDATASIZE,
        OP_GAS,     OP_PC,     OP_TIMESTAMP, OP_NUMBER,    OP_COINBASE,     OP_SELFBALANCE, OP_MSIZE,
    };
    unsigned choice = emitter_pick(e, 11);
    if (choice < 4 && e->height) {
        emit_op(e, OP_DUP1 + emitter_pick(e, MIN(e->height, choice < 2 ? 3 : REACH)));
    } else if (choice < 6) {
        emit_input(e);
    } else if (choice < 7) {
        emit_op(e, EMITTER_ANY(e, READS));
    } else if (choice < 8) {
        emit_narrow(e);
    } else {
        emit_constant(e);
    }
}

static void emit_lookup(Emitter *e) {
    static const uint8_t OF_KEYS[] = {OP_SLOAD, OP_TLOAD, OP_BLOCKHASH, OP_CALLDATALOAD};
    static const uint8_t OF_ACCOUNTS[] = {OP_BALANCE, OP_EXTCODESIZE, OP_EXTCODEHASH};
    switch (emitter_pick(e, 4)) {
    case 0:
        emit_small(e, 4);
        emit_op(e, EMITTER_ANY(e, OF_KEYS));
        break;
    case 1:
        emit_address(e);
        emit_op(e, EMITTER_ANY(e, OF_ACCOUNTS));
        break;
    case 2:
        emit_number(e, (uint64_t)16 * emitter_pick(e, 5));
        emit_small(e, SCRATCH_SIZE / 2);
        emit_op(e, OP_KECCAK256);
        break;
    default: emit_small(e, SCRATCH_SIZE); emit_op(e, OP_MLOAD);
    }
}

// Cuts or moves a word by whole bytes, or by a few bits. Native code has a stencil for each.
static void emit_field(Emitter *e, unsigned depth) {
    static const uint8_t CUTS[] = {OP_AND, OP_SHL, OP_SHR, OP_SIGNEXTEND};
    uint8_t opcode = EMITTER_ANY(e, CUTS);
    unsigned count = emitter_pick(e, WORD_SIZE);
    emit_value(e, depth - 1);
    if (opcode != OP_SIGNEXTEND && !emitter_one_in(e, 4)) count *= 8;
    emit_word(e, opcode == OP_AND ? word_mask(count) : word_of(count));
    emit_op(e, opcode);
}

void emit_value(Emitter *e, unsigned depth) {
    static const uint8_t ARITHMETIC[] = {
        OP_ADD,    OP_ADD, OP_MUL,        OP_MUL, OP_SUB, OP_DIV,  OP_SDIV, OP_MOD, OP_SMOD,   OP_ADDMOD,
        OP_MULMOD, OP_EXP, OP_SIGNEXTEND, OP_LT,  OP_GT,  OP_SLT,  OP_SGT,  OP_EQ,  OP_ISZERO, OP_AND,
        OP_AND,    OP_AND, OP_OR,         OP_XOR, OP_NOT, OP_BYTE, OP_SHL,  OP_SHR, OP_SAR,    OP_CLZ,
    };
    if (!depth || emitter_one_in(e, 4)) {
        emit_leaf(e);
        if (depth > 1 && emitter_one_in(e, 4)) emit_masks(e);
    } else if (emitter_one_in(e, 10)) {
        emit_lookup(e);
    } else if (depth > 1 && emitter_one_in(e, 5)) {
        uint8_t opcode = EMITTER_ANY(e, ARITHMETIC);
        for (unsigned i = opcode_info(opcode).pops; i--;) (emitter_one_in(e, 4) ? emit_input : emit_narrow)(e);
        emit_op(e, opcode);
        emit_masks(e);
    } else if (emitter_one_in(e, 6)) {
        emit_field(e, depth);
    } else {
        uint8_t opcode = EMITTER_ANY(e, ARITHMETIC);
        for (unsigned i = opcode_info(opcode).pops; i--;) emit_value(e, depth - 1);
        emit_op(e, opcode);
    }
}

void emit_small(Emitter *e, unsigned bound) {
    if (emitter_one_in(e, 500)) {
        emit_leaf(e);
    } else if (emitter_one_in(e, 3)) {
        emit_number(e, bound);
        emit_value(e, 1);
        emit_op(e, OP_MOD);
    } else {
        emit_number(e, emitter_pick(e, bound));
    }
}

// Ends in the shapes that the translator fuses with a branch, at times keeping a copy of a partial result below.
void emit_condition(Emitter *e) {
    static const uint8_t TESTS[] = {OP_LT, OP_GT, OP_SLT, OP_SGT, OP_EQ, OP_SUB, OP_XOR, OP_AND};
    emit_value(e, 1);
    if (!emitter_one_in(e, 5)) {
        emit_value(e, 1);
        emit_op(e, EMITTER_ANY(e, TESTS));
    }
    for (;;) {
        if (emitter_one_in(e, 5)) emit_op(e, OP_DUP1);
        if (emitter_one_in(e, 2)) break;
        emit_op(e, OP_ISZERO);
    }
}

void emit_address(Emitter *e) {
    if (emitter_one_in(e, 30))
        emit_leaf(e);
    else if (emitter_one_in(e, 10))
        emit_number(e, 2 + emitter_pick(e, 3)); // the quick precompiles
    else
        emit_number(e, GENERATOR_FIRST_ADDRESS + emitter_pick(e, GENERATOR_PROGRAMS + 2));
}

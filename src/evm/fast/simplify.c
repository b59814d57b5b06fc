// Arithmetic that the translator can do, or make cheaper, from what it knows of the operands.
#include "evm/fast/translator.h"
#include "evm/semantics.h"
#include "evm/stepper.h"
#include "evm/wrap.h"

static bool is_power_of_two(const Translator *t, Value value) {
    return value_is_constant(value) && value.bits &&
           word_equal(value_word(t, value), word_shl(word_of(1), value.bits - 1u));
}

// True if AND with the mask cannot change the value.
static bool covers(const Translator *t, Value mask, Value value) {
    return value_is_constant(mask) && word_is_zero(word_and(word_not(value_word(t, mask)), word_mask(value.bits)));
}

// The operand that the instruction gives back unchanged, or -1.
static int unchanged_operand(const Translator *t, uint8_t opcode, const Value *in) {
    switch (opcode) {
    case OP_ADD:
    case OP_OR:
    case OP_XOR: return value_is(t, in[1], 0) ? 0 : value_is(t, in[0], 0) ? 1 : -1;
    case OP_SUB: return value_is(t, in[1], 0) ? 0 : -1;
    case OP_MUL:
        return value_is(t, in[1], 1) || value_is(t, in[0], 0)   ? 0
               : value_is(t, in[0], 1) || value_is(t, in[1], 0) ? 1
                                                                : -1;
    case OP_DIV: return value_is(t, in[1], 1) ? 0 : -1;
    case OP_AND: return covers(t, in[1], in[0]) ? 0 : covers(t, in[0], in[1]) ? 1 : -1;
    case OP_SHL:
    case OP_SHR:
    case OP_SAR: return value_is(t, in[0], 0) ? 1 : -1;
    case OP_SIGNEXTEND: return value_is_constant(in[0]) && in[1].bits / 8u <= value_small(t, in[0]) ? 1 : -1;
    default: return -1;
    }
}

static void rewrite(uint8_t *opcode, Value *in, uint8_t cheaper, Value first, Value second) {
    *opcode = cheaper;
    in[0] = first;
    in[1] = second;
}

static void reduce_strength(Translator *t, uint8_t *opcode, Value *in) {
    if (*opcode == OP_MUL && is_power_of_two(t, in[0])) rewrite(opcode, in, OP_MUL, in[1], in[0]);
    if (*opcode == OP_AND && value_is_constant(in[1])) rewrite(opcode, in, OP_AND, in[1], in[0]);
    if (*opcode != OP_MUL && *opcode != OP_DIV && *opcode != OP_MOD) return;
    if (!is_power_of_two(t, in[1])) return;
    unsigned shift = in[1].bits - 1u;
    if (*opcode == OP_DIV)
        rewrite(opcode, in, OP_SHR, value_of(t, word_of(shift)), in[0]);
    else if (*opcode == OP_MOD)
        rewrite(opcode, in, OP_AND, value_of(t, word_mask(shift)), in[0]);
    else if (!t->vm->notes_wraps) // there a product stays one, so that its wrap is seen
        rewrite(opcode, in, OP_SHL, value_of(t, word_of(shift)), in[0]);
}

bool simplify(Translator *t, uint8_t *opcode, Value *in, Value *result) {
    OpcodeInfo info = opcode_info(*opcode);
    if (info.class != CLASS_PURE && *opcode != OP_EXP) return false;
    Word constants[3] = {0};
    int known = 0;
    for (; known < info.pops && value_is_constant(in[known]); known++) constants[known] = value_word(t, in[known]);
    int unchanged = unchanged_operand(t, *opcode, in);
    if (unchanged >= 0) {
        *result = in[unchanged];
    } else if (known == info.pops) {
        if (*opcode == OP_EXP) t->at.gas += (int32_t)exponent_gas(constants[1]);
        *result = value_of(t, opcode_compute(*opcode, constants));
    } else {
        reduce_strength(t, opcode, in);
        return false;
    }
    return true;
}

static void swap_operands(Value *in) {
    Value first = in[0];
    in[0] = in[1];
    in[1] = first;
}

static bool is_byte_mask(const Translator *t, Value value) {
    return value_is_constant(value) && mask_width(value_word(t, value));
}

unsigned noting_kind(Translator *t, uint8_t opcode, Value *in) {
    if (!t->vm->notes_wraps) return opcode;
    if (opcode == OP_ADD && value_is_constant(in[0])) swap_operands(in);
    if (opcode == OP_AND) return is_byte_mask(t, in[0]) && in[1].is_arithmetic ? KIND_NOTED_AND : opcode;
    if (opcode == OP_SIGNEXTEND) return in[1].is_arithmetic ? KIND_NOTED_SIGNEXTEND : opcode;
    if (opcode == OP_ADD && value_is_constant(in[1]) && is_small_negative(value_word(t, in[1]))) {
        in[1] = value_of(t, word_negate(value_word(t, in[1])));
        return KIND_NOTED_SUB;
    }
    if (!opcode_can_wrap(opcode) || result_bits(t, opcode, in) < WORD_BITS) return opcode;
    return opcode == OP_ADD ? KIND_NOTED_ADD : opcode == OP_SUB ? KIND_NOTED_SUB : KIND_NOTED_MUL;
}

// What a path knows beyond its stack: the shape of its call, and Solidity's free-memory pointer. With the pointer
// known, the arithmetic of encoding and decoding is all on constants.
#include "evm/fast/translator.h"

enum { POINTER_AT = 0x40, POINTER_END = POINTER_AT + WORD_SIZE, SELECTOR_SHIFT = WORD_BITS - 32 };

// True if the value is the first word of the calldata, just loaded.
static bool is_calldata_head(Translator *t, Value value) {
    const Op *last = translator_last(t, OP_CALLDATALOAD);
    return last && last->out == value.place && last->a == value_of(t, word_of(0)).place;
}

bool known_result(Translator *t, uint8_t opcode, const Value *in, Value *result) {
    Shape shape = t->at.shape;
    uint32_t number = 0;
    switch (opcode) {
    case OP_CALLVALUE:
        // Any other use of the value may be a comparison that the search wants to hear of.
        if (!shape.size || !code_only_tests_a_flag(t->code, t->at.pc)) return false;
        *result = value_of(t, word_of(0));
        return true;
    case OP_CALLDATASIZE: number = shape.size; break;
    case OP_MLOAD: number = value_is(t, in[0], POINTER_AT) ? t->at.free_pointer : 0; break;
    case OP_SHR:
        if (!shape.selector || !value_is(t, in[0], SELECTOR_SHIFT) || !is_calldata_head(t, in[1])) return false;
        number = shape.selector;
        if (!translator_holds(t, in[1].place)) t->cache->next_op--;
        break;
    default: break;
    }
    if (number) *result = value_of(t, word_of(number));
    return number;
}

// The value if it is a constant that fits; else 0.
static uint32_t small_constant(const Translator *t, Value value) {
    return value_is_constant(value) && value.bits <= 32 ? (uint32_t)value_word(t, value).limb[0] : 0;
}

static void note_write(Translator *t, Value offset, Value size) {
    bool is_above = small_constant(t, offset) >= POINTER_END;
    bool is_below = value_is_constant(offset) && value_is_constant(size) && MAX(offset.bits, size.bits) <= 8 &&
                    small_constant(t, offset) + small_constant(t, size) <= POINTER_AT;
    if (!is_above && !is_below && size.bits) t->at.free_pointer = 0;
}

void known_note_writes(Translator *t, uint8_t opcode, const Value *in) {
    switch (opcode) {
    case OP_MSTORE:
        note_write(t, in[0], value_of(t, word_of(WORD_SIZE)));
        if (value_is(t, in[0], POINTER_AT)) t->at.free_pointer = small_constant(t, in[1]);
        break;
    case OP_MSTORE8: note_write(t, in[0], value_of(t, word_of(1))); break;
    case OP_CALLDATACOPY:
    case OP_CODECOPY:
    case OP_RETURNDATACOPY:
    case OP_MCOPY: note_write(t, in[0], in[2]); break;
    case OP_EXTCODECOPY: note_write(t, in[1], in[3]); break;
    case OP_DELEGATECALL:
    case OP_STATICCALL: note_write(t, in[4], in[5]); break;
    case OP_CALL:
    case OP_CALLCODE: note_write(t, in[5], in[6]); break;
    default: break;
    }
}

Guess known_worth_guessing(const Translator *t, uint8_t opcode, const Value *in) {
    if (t->at.stops_guessing) return GUESS_NONE;
    if (opcode == OP_MLOAD && value_is(t, in[0], POINTER_AT)) return GUESS_POINTER;
    return opcode == OP_RETURNDATASIZE && t->at.free_pointer ? GUESS_SIZE : GUESS_NONE;
}

void known_take_guess(Translator *t, Guess guess, Value value) {
    t->stack[t->at.height - 1] = value;
    if (guess == GUESS_POINTER) t->at.free_pointer = small_constant(t, value);
}

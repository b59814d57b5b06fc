// What a path knows of its call, and the words that are worth a guess.
#include "evm/fast/translator.h"
#include "evm/memory.h"

enum { SELECTOR_SHIFT = WORD_BITS - 32 };

static bool give(Translator *t, uint32_t number) {
    t->stack[t->at.height++] = value_of(t, word_of(number));
    return true;
}

// True if the value is the first word of the calldata, just loaded.
static bool is_calldata_head(Translator *t, Value value) {
    const Op *last = translator_last(t, OP_CALLDATALOAD);
    return last && last->out == value.place && last->a == value_of(t, word_of(0)).place;
}

bool known_translate(Translator *t, uint8_t opcode, const Value *in) {
    Shape shape = t->at.shape;
    uint32_t first = value_small(t, in[0]);
    switch (opcode) {
    // Any other use of the value may be a comparison that the search wants to hear of.
    case OP_CALLVALUE: return shape.size && code_only_tests_a_flag(t->code, t->at.pc) && give(t, 0);
    case OP_CALLDATASIZE: return shape.size && give(t, shape.size);
    case OP_CALLDATALOAD:
        if (!first || (uint64_t)first + WORD_SIZE > shape.size) return false;
        translate_push(t, KIND_LOAD_INPUT, (Op){.number = first}, WORD_BITS);
        return true;
    case OP_SLOAD:
        if (!value_is_constant(in[0])) return false;
        translate_push(t, KIND_LOAD_SLOT, (Op){.a = in[0].place, .b = cache_add_word(t->cache), .number = t->at.pc - 1},
                       WORD_BITS);
        return true;
    case OP_SHR:
        if (!shape.selector || first != SELECTOR_SHIFT || !is_calldata_head(t, in[1])) return false;
        if (!translator_holds(t, in[1].place)) t->cache->next_op--;
        return give(t, shape.selector);
    case OP_GAS:
        // To a call, all the gas that is left means the same as any more.
        if (!opcode_is_call(t->code->bytes.data[t->at.pc])) return false;
        t->stack[t->at.height++] = value_of(t, WORD_MAX);
        return true;
    default: return false;
    }
}

// With the free-memory pointer known, the arithmetic of encoding and decoding is all on constants. A word at a
// computed place in memory or calldata is often another offset, or a length.
Guess known_worth_guessing(const Translator *t, uint8_t opcode, const Value *in) {
    if (t->at.stops_guessing) return GUESS_NONE;
    if (opcode == OP_RETURNDATASIZE) return t->at.free_pointer ? GUESS_SIZE : GUESS_NONE;
    if (opcode != OP_MLOAD && opcode != OP_CALLDATALOAD) return GUESS_NONE;
    Value loaded = t->stack[t->at.height - 1];
    if (value_is_constant(loaded)) return GUESS_NONE;
    if (opcode == OP_MLOAD && value_is(t, in[0], FREE_POINTER_AT)) return GUESS_POINTER;
    return value_is_constant(in[0]) ? GUESS_NONE : GUESS_SMALL;
}

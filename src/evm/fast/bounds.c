// How many bits each word can have. A narrow word takes one machine register, and many of the compiler's checks and
// masks do nothing to it.
#include "evm/fast/translator.h"

enum { SIZE_BITS = 47 }; // of anything that the process holds in memory

uint16_t result_bits(const Translator *t, uint8_t opcode, const Value *in) {
    int a = in[0].bits, b = in[1].bits, bits = WORD_BITS;
    int shift = value_is_constant(in[0]) ? (int)MIN(word_clamp(value_word(t, in[0])), WORD_BITS) : -1;
    switch (opcode) {
    case OP_LT ... OP_ISZERO:
    case OP_CALL:
    case OP_CALLCODE:
    case OP_DELEGATECALL:
    case OP_STATICCALL: bits = 1; break;
    case OP_BYTE: bits = 8; break;
    case OP_CLZ: bits = 9; break;
    case OP_CALLDATASIZE:
    case OP_RETURNDATASIZE:
    case OP_CODESIZE:
    case OP_EXTCODESIZE:
    case OP_MSIZE: bits = SIZE_BITS; break;
    case OP_GAS: bits = 63; break;
    case OP_ADDRESS:
    case OP_ORIGIN:
    case OP_CALLER:
    case OP_CREATE:
    case OP_CREATE2: bits = 8 * ADDRESS_SIZE; break;
    case OP_ADD: bits = MAX(a, b) + 1; break;
    case OP_MUL: bits = a + b; break;
    case OP_DIV: bits = value_is_constant(in[1]) && b ? MAX(a - b + 1, 0) : a; break;
    case OP_MOD:
    case OP_AND: bits = MIN(a, b); break;
    case OP_OR:
    case OP_XOR: bits = MAX(a, b); break;
    case OP_SHL: bits = shift < 0 ? WORD_BITS : b + shift; break;
    case OP_SHR: bits = shift < 0 ? b : MAX(b - shift, 0); break;
    default: break;
    }
    return (uint16_t)MIN(bits, WORD_BITS);
}

// True if `sum` is the result of the latest op, which added to `term` and cannot have wrapped.
static bool is_sum_with(const Translator *t, Value sum, Value term) {
    const Op *last = translator_last(t, OP_ADD);
    return last && last->out == sum.place && MAX(last->a_bits, last->b_bits) < WORD_BITS &&
           (last->a == term.place || last->b == term.place);
}

// 1 if `a` must be less than `b`, 0 if it cannot be, and -1 if that is open.
static int settled_less(const Translator *t, Value a, Value b) {
    if (value_is_constant(b) && b.bits > a.bits) return 1;
    if (a.place == b.place || !b.bits || is_sum_with(t, a, b)) return 0;
    return value_is_constant(a) && !word_less(value_word(t, a), word_mask(b.bits)) ? 0 : -1;
}

bool bounds_settle(Translator *t, uint8_t opcode, const Value *in, Value *result) {
    bool are_positive = MAX(in[0].bits, in[1].bits) < WORD_BITS, are_same = in[0].place == in[1].place;
    int settled = -1;
    if (opcode == OP_LT || (opcode == OP_SLT && are_positive)) settled = settled_less(t, in[0], in[1]);
    if (opcode == OP_GT || (opcode == OP_SGT && are_positive)) settled = settled_less(t, in[1], in[0]);
    if (are_same && (opcode == OP_EQ || opcode == OP_SUB || opcode == OP_XOR)) settled = opcode == OP_EQ;
    if (opcode_info(opcode).class == CLASS_PURE && !result_bits(t, opcode, in)) settled = 0;
    if (settled >= 0) *result = value_of(t, word_of((uint64_t)settled));
    return settled >= 0;
}

void bounds_narrow(Translator *t, Place place, unsigned bits) {
    for (Value *item = t->stack; item < t->stack + t->at.height; item++)
        if (item->kind == VALUE_REGISTER && item->place == place) item->bits = (uint16_t)MIN(item->bits, bits);
}

void bounds_learn(Translator *t, Test test, Value left, Value right, bool holds) {
    if (test == TEST_SIGNED_LESS && MAX(left.bits, right.bits) < WORD_BITS) test = TEST_LESS;
    if (test == TEST_SIGNED_LESS) return;
    if (test == TEST_LESS && holds && cache_is_constant(t->cache, right.place))
        right.bits = (uint16_t)word_bit_length(word_sub(value_word(t, right), word_of(1)));
    if (holds) bounds_narrow(t, left.place, right.bits);
    if (holds == (test != TEST_LESS)) bounds_narrow(t, right.place, left.bits);
}

// How a result can fail to be the true one. The fast tier notes these, and the trace tier follows them up.
#pragma once

#include "evm/word.h"

enum { WRAP_UNSIGNED = 1, WRAP_SIGNED = 2 };

// Each stores the opcode's result, and returns the readings of its operands under which that is wrong.
ALWAYS_INLINE unsigned wrap_ADD(Word *out, Word a, Word b) {
    unsigned carry = word_add_wraps(out, a, b);
    return carry | (unsigned)(((a.limb[3] ^ out->limb[3]) & (b.limb[3] ^ out->limb[3])) >> 63) * WRAP_SIGNED;
}

ALWAYS_INLINE unsigned wrap_SUB(Word *out, Word a, Word b) {
    unsigned borrow = word_sub_wraps(out, a, b);
    return borrow | (unsigned)(((a.limb[3] ^ b.limb[3]) & (a.limb[3] ^ out->limb[3])) >> 63) * WRAP_SIGNED;
}

static NEVER_INLINE UNUSED bool product_overflows_signed(const Word *product, const Word *a, const Word *b) {
    Word size;
    if (word_mul_wraps(&size, word_magnitude(*a), word_magnitude(*b))) return true;
    return !word_is_zero(size) && word_is_negative(*product) != (word_is_negative(*a) != word_is_negative(*b));
}

ALWAYS_INLINE unsigned wrap_MUL(Word *out, Word a, Word b) {
    unsigned carry = word_mul_wraps(out, a, b);
    if (LIKELY(!carry && !word_is_negative(*out))) return 0;
    Word copies[] = {*out, a, b};
    return carry | product_overflows_signed(copies, copies + 1, copies + 2) * WRAP_SIGNED;
}

// A narrow type wraps where its value is cut to size.
ALWAYS_INLINE unsigned wrap_AND(Word *out, Word mask, Word value) {
    *out = word_and(mask, value);
    return word_equal(*out, value) ? 0 : WRAP_UNSIGNED;
}

ALWAYS_INLINE unsigned wrap_SIGNEXTEND(Word *out, Word last_byte, Word value) {
    *out = word_clamp(last_byte) < WORD_SIZE - 1 ? word_sign_extend(value, 8 * (unsigned)last_byte.limb[0] + 8) : value;
    return word_equal(*out, value) ? 0 : WRAP_SIGNED;
}

// One number for an instruction and a way of wrapping, so that a common way does not hide a rare one.
ALWAYS_INLINE uint32_t wrap_site(uint32_t site, unsigned wrap) {
    return site << 2 | wrap;
}

// The bits of a mask of whole low bytes, which is how a narrow type is cut to size. 0 for any other word.
static inline unsigned mask_width(Word mask) {
    unsigned bits = word_bit_length(mask);
    return bits % 8 == 0 && bits < WORD_BITS && word_equal(mask, word_mask(bits)) ? bits : 0;
}

// Optimisers subtract a constant by adding its negation.
static inline bool is_small_negative(Word constant) {
    return constant.limb[3] == UINT64_MAX;
}

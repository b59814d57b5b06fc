#include "evm/word.h"

#include <inttypes.h>
#include <stdio.h>

Word word_of_bytes(Bytes bytes) {
    uint8_t padded[WORD_SIZE] = {0};
    assert(bytes.size <= WORD_SIZE);
    if (bytes.size) memcpy(padded + WORD_SIZE - bytes.size, bytes.data, bytes.size);
    return word_load(padded);
}

Word word_at(Bytes bytes, uint64_t offset) {
    Bytes rest = bytes_after(bytes, offset);
    if (rest.size >= WORD_SIZE) return word_load(rest.data);
    uint8_t padded[WORD_SIZE] = {0};
    if (rest.size) memcpy(padded, rest.data, rest.size);
    return word_load(padded);
}

ALWAYS_INLINE void multiply_fully(uint64_t product[8], const Word *a, const Word *b) {
    memset(product, 0, 4 * sizeof *product);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        uint64_t carry = 0;
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++) {
            Wide sum = (Wide)a->limb[i] * b->limb[j] + product[i + j] + carry;
            product[i + j] = (uint64_t)sum;
            carry = (uint64_t)(sum >> 64);
        }
        product[i + 4] = carry;
    }
}

bool word_mul_long(Word *product, const Word *a, const Word *b) {
    uint64_t full[8];
    multiply_fully(full, a, b);
    *product = (Word){{full[0], full[1], full[2], full[3]}};
    return full[4] | full[5] | full[6] | full[7];
}

// Divides a two-limb number whose high limb is below the divisor.
ALWAYS_INLINE uint64_t divide_limb(uint64_t *remainder, uint64_t high, uint64_t low, uint64_t divisor) {
#ifdef __x86_64__
    uint64_t quotient;
    __asm__("divq %4" : "=a"(quotient), "=d"(*remainder) : "0"(low), "1"(high), "rm"(divisor) : "cc");
#else
    uint64_t quotient = (uint64_t)(((Wide)high << 64 | low) / divisor);
    *remainder = low - quotient * divisor;
#endif
    return quotient;
}

ALWAYS_INLINE int significant_limbs(const uint64_t *limbs, int count) {
    while (count && !limbs[count - 1]) count--;
    return count;
}

// One step of Knuth's algorithm D: divides u[0..n] by the normalised v[0..n-1], leaving the remainder in u.
ALWAYS_INLINE uint64_t divide_step(uint64_t *u, const uint64_t *v, int n) {
    uint64_t guess = UINT64_MAX, rest;
    bool rest_overflowed = false;
    if (u[n] < v[n - 1])
        guess = divide_limb(&rest, u[n], u[n - 1], v[n - 1]);
    else
        rest_overflowed = __builtin_add_overflow(u[n - 1], v[n - 1], &rest);
    while (!rest_overflowed && (Wide)guess * v[n - 2] > ((Wide)rest << 64 | u[n - 2])) {
        guess--;
        rest_overflowed = __builtin_add_overflow(rest, v[n - 1], &rest);
    }
    uint64_t owed = 0;
#pragma GCC unroll 2
    for (int i = 0; i < n; i++) {
        Wide product = (Wide)guess * v[i] + owed;
        owed = (uint64_t)(product >> 64) + __builtin_sub_overflow(u[i], (uint64_t)product, &u[i]);
    }
    if (LIKELY(u[n] >= owed)) return guess;
    bool carry = false;
    for (int i = 0; i < n; i++) u[i] = limb_add(u[i], v[i], &carry);
    return guess - 1;
}

// Divides m limbs by n of them, where m >= n >= 2. With n a constant, each step unrolls.
ALWAYS_INLINE Word divide_long(uint64_t *quotient, const uint64_t *dividend, int m, const Word *divisor, int n) {
    unsigned shift = (unsigned)__builtin_clzll(divisor->limb[n - 1]);
    Word v = word_shl(*divisor, shift), remainder = {0};
    uint64_t u[9], below = 0;
    for (int i = 0; i < m; below = dividend[i++] >> 1 >> (63 - shift)) u[i] = dividend[i] << shift | below;
    u[m] = below;
    int top = !below && u[m - 1] < v.limb[n - 1] ? m - n - 1 : m - n; // skips a leading zero of the quotient
    for (int j = top; j >= 0; j--) quotient[j] = divide_step(u + j, v.limb, n);
    u[n] = 0;
#pragma GCC unroll 4
    for (int i = 0; i < n; i++) remainder.limb[i] = limb_funnel(u[i + 1], u[i], shift);
    return remainder;
}

// Divides up to eight limbs by a word. The quotient must be zeroed, and as long as the dividend.
ALWAYS_INLINE Word divide_limbs(uint64_t *quotient, const uint64_t *dividend, int count, const Word *divisor) {
    int m = significant_limbs(dividend, count), n = significant_limbs(divisor->limb, 4);
    if (n == 0) return word_of(0);
    if (m < n) return (Word){{dividend[0], dividend[1], dividend[2], dividend[3]}};
    if (n == 2) return divide_long(quotient, dividend, m, divisor, 2);
    if (n > 2) return divide_long(quotient, dividend, m, divisor, n);
    uint64_t rest = dividend[m - 1] < divisor->limb[0] ? dividend[--m] : 0;
    while (m--) quotient[m] = divide_limb(&rest, rest, dividend[m], divisor->limb[0]);
    return word_of(rest);
}

ALWAYS_INLINE uint64_t divide_by_one(uint64_t *rest, uint64_t next, uint64_t divisor) {
    if (*rest || next >= divisor) return divide_limb(rest, *rest, next, divisor);
    *rest = next;
    return 0;
}

// Brings the next limb down to the rest, which is below the divisor. That has its top bit set.
ALWAYS_INLINE uint64_t divide_by_two(uint64_t *high, uint64_t *low, uint64_t next, uint64_t v1, uint64_t v0) {
    uint64_t guess = 0, rest = *low;
    bool has_carry = false;
    if (UNLIKELY(*high == v1)) {
        guess = UINT64_MAX;
        has_carry = __builtin_add_overflow(*low, v1, &rest);
    } else if (*high || *low >= v1) {
        guess = divide_limb(&rest, *high, *low, v1);
    }
    Wide owed = (Wide)guess * v0, left = (Wide)rest << 64 | next, divisor = (Wide)v1 << 64 | v0;
    bool is_short = !has_carry && left < owed;
    for (left -= owed; is_short; guess--) is_short = !__builtin_add_overflow(left, divisor, &left);
    *high = (uint64_t)(left >> 64);
    *low = (uint64_t)left;
    return guess;
}

static NEVER_INLINE void divide_widely(Word *quotient, Word *remainder, const Word *a, const Word *b) {
    Word dividend = word_copy(a), divisor = word_copy(b);
    *quotient = word_of(0);
    *remainder = divide_limbs(quotient->limb, dividend.limb, 4, &divisor);
}

// Amounts, prices and scales such as 1e18 and 1e27 fit in two limbs, and are divided by without a loop.
void word_divide(Word *quotient, Word *remainder, const Word *a, const Word *b) {
    uint64_t u0 = a->limb[0], u1 = a->limb[1], u2 = a->limb[2], u3 = a->limb[3], v0 = b->limb[0], v1 = b->limb[1];
    uint64_t high = 0, low = 0, q3 = 0, q2 = 0, q1, q0;
    if (UNLIKELY(b->limb[2] | b->limb[3] || !(v0 | v1))) {
        divide_widely(quotient, remainder, a, b);
        return;
    }
    if (!v1) {
        if (u3 | u2) {
            q3 = divide_by_one(&low, u3, v0);
            q2 = divide_by_one(&low, u2, v0);
        }
        q1 = divide_by_one(&low, u1, v0);
        q0 = divide_limb(&low, low, u0, v0);
    } else {
        unsigned shift = (unsigned)__builtin_clzll(v1);
        v1 = limb_funnel_left(v1, v0, shift);
        v0 <<= shift;
        low = limb_funnel_left(u2, u1, shift);
        high = limb_funnel_left(u3, u2, shift);
        if (UNLIKELY(u3 || high >= v1)) {
            uint64_t next = low;
            low = high;
            high = limb_funnel_left(0, u3, shift);
            q2 = divide_by_two(&high, &low, next, v1, v0);
        }
        q1 = divide_by_two(&high, &low, limb_funnel_left(u1, u0, shift), v1, v0);
        q0 = divide_by_two(&high, &low, u0 << shift, v1, v0);
        low = limb_funnel(high, low, shift);
        high >>= shift;
    }
    *quotient = (Word){{q0, q1, q2, q3}};
    *remainder = (Word){{low, high, 0, 0}};
}

static Word reduce(const uint64_t limbs[8], const Word *modulus) {
    uint64_t quotient[8] = {0};
    return divide_limbs(quotient, limbs, 8, modulus);
}

Word word_signed_div(Word a, Word b) {
    Word quotient = word_div(word_magnitude(a), word_magnitude(b));
    return word_is_negative(a) != word_is_negative(b) ? word_negate(quotient) : quotient;
}

Word word_signed_mod(Word a, Word b) {
    Word remainder = word_mod(word_magnitude(a), word_magnitude(b));
    return word_is_negative(a) ? word_negate(remainder) : remainder;
}

Word word_addmod(Word a, Word b, Word modulus) {
    bool carry = word_add_wraps(&a, a, b);
    return reduce((uint64_t[8]){a.limb[0], a.limb[1], a.limb[2], a.limb[3], carry}, &modulus);
}

Word word_mul_div(Word a, Word b, Word divisor) {
    uint64_t product[8], quotient[8] = {0};
    multiply_fully(product, &a, &b);
    divide_limbs(quotient, product, 8, &divisor);
    return significant_limbs(quotient, 8) > 4 ? WORD_MAX : (Word){{quotient[0], quotient[1], quotient[2], quotient[3]}};
}

Word word_mulmod_long(Word a, Word b, Word modulus) {
    uint64_t product[8];
    multiply_fully(product, &a, &b);
    if (!word_equal(modulus, WORD_MAX)) return reduce(product, &modulus);
    // Under this modulus, the two halves simply add up.
    Word sum, low = {{product[0], product[1], product[2], product[3]}};
    bool carry = word_add_wraps(&sum, low, (Word){{product[4], product[5], product[6], product[7]}});
    sum = word_add(sum, word_of(carry));
    return word_equal(sum, WORD_MAX) ? word_of(0) : sum;
}

Word word_exp(Word base, Word exponent) {
    // Packed storage is reached with powers of 256.
    unsigned top = word_bit_length(base) - 1;
    if (word_clamp(exponent) <= WORD_BITS && top < WORD_BITS && word_equal(base, word_shl(word_of(1), top)))
        return word_shl(word_of(1), top * exponent.limb[0]);
    Word power = word_of(1);
    for (unsigned bit = word_bit_length(exponent); bit--;) {
        power = word_mul(power, power);
        if (exponent.limb[bit / 64] >> bit % 64 & 1) power = word_mul(power, base);
    }
    return power;
}

double word_to_double(Word a) {
    double sum = 0;
    for (size_t i = COUNT_OF(a.limb); i--;) sum = sum * 0x1p64 + (double)a.limb[i];
    return sum;
}

double word_to_signed_double(Word a) {
    return word_is_negative(a) ? -word_to_double(word_negate(a)) : word_to_double(a);
}

Word word_round_down(Word a) {
    Word unit = word_of(1), least = word_div(a, word_of(100));
    while (!word_less(least, unit)) unit = word_mul(unit, word_of(10));
    return word_sub(a, word_mod(a, unit));
}

WordText word_decimal(Word a) {
    const Word group_size = word_of(10000000000000000000u);
    Word groups[5];
    int count = 0;
    do word_divide(&a, &groups[count++], &a, &group_size);
    while (!word_is_zero(a));
    WordText out;
    size_t length = 0;
    for (int width = 1; count--; width = 19)
        length +=
            (size_t)snprintf(out.text + length, sizeof out.text - length, "%0*" PRIu64, width, groups[count].limb[0]);
    return out;
}

WordText word_hex(Word a, unsigned digits) {
    unsigned needed = (word_bit_length(a) + 3) / 4;
    digits = MAX(MAX(digits, needed), 1);
    WordText out = {"0x"};
    for (unsigned i = 0; i < digits; i++)
        out.text[1 + digits - i] = "0123456789abcdef"[a.limb[i / 16] >> i % 16 * 4 & 15];
    return out;
}

bool word_parse(Word *word, const char *text) {
    int base = text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 16 : 10;
    if (base == 16) text += 2;
    Word value = {0};
    for (const char *next = text; *next; next++) {
        int digit = hex_digit(*next);
        if (digit < 0 || digit >= base) return false;
        if (word_mul_wraps(&value, value, word_of((uint64_t)base))) return false;
        if (word_add_wraps(&value, value, word_of((uint64_t)digit))) return false;
    }
    *word = value;
    return text[0];
}

// The EVM's 256-bit word, on four 64-bit limbs. Arithmetic wraps, and division by zero gives zero, as in the EVM.
#pragma once

#include "base/bytes.h"
#include "base/hash.h"

typedef struct Word {
    uint64_t limb[4]; // least significant first
} Word;

// A word whose top 96 bits are zero.
typedef Word Address;

typedef unsigned __int128 Wide;

enum { WORD_SIZE = 32, WORD_BITS = 256, ADDRESS_SIZE = 20 };

#define WORD_MAX ((Word){{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}})

// An address constant from its hexadecimal digits: the first 8, the next 16 and the last 16.
#define ADDRESS(high, middle, low) \
    {                              \
        { low, middle, high, 0 }   \
    }

ALWAYS_INLINE Word word_of(uint64_t value) {
    return (Word){{value, 0, 0, 0}};
}

// The same word, moved limb by limb. A plain copy is made in vectors, and on a hot path that stalls: the processor
// cannot forward a store to a load of another size.
ALWAYS_INLINE Word word_copy(const Word *a) {
    return (Word){{a->limb[0], a->limb[1], a->limb[2], a->limb[3]}};
}

ALWAYS_INLINE bool word_fits_64(Word a) {
    return !(a.limb[1] | a.limb[2] | a.limb[3]);
}

// The value, or UINT64_MAX if it is larger.
ALWAYS_INLINE uint64_t word_clamp(Word a) {
    return word_fits_64(a) ? a.limb[0] : UINT64_MAX;
}

ALWAYS_INLINE Address word_to_address(Word a) {
    return (Word){{a.limb[0], a.limb[1], (uint32_t)a.limb[2], 0}};
}

// Big-endian bytes, at any alignment.
ALWAYS_INLINE uint64_t limb_load(const uint8_t *bytes) {
    uint64_t limb;
    memcpy(&limb, bytes, sizeof limb);
    return __builtin_bswap64(limb);
}

ALWAYS_INLINE void limb_store(uint8_t *bytes, uint64_t limb) {
    limb = __builtin_bswap64(limb);
    memcpy(bytes, &limb, sizeof limb);
}

ALWAYS_INLINE Word word_load(const uint8_t *bytes) {
    return (Word){{limb_load(bytes + 24), limb_load(bytes + 16), limb_load(bytes + 8), limb_load(bytes)}};
}

ALWAYS_INLINE void word_store(uint8_t *bytes, Word a) {
    limb_store(bytes, a.limb[3]);
    limb_store(bytes + 8, a.limb[2]);
    limb_store(bytes + 16, a.limb[1]);
    limb_store(bytes + 24, a.limb[0]);
}

// The big-endian number in at most 32 bytes.
Word word_of_bytes(Bytes bytes);

// The 32 bytes at an offset, read as zero past the end, as CALLDATALOAD does.
Word word_at(Bytes bytes, uint64_t offset);

ALWAYS_INLINE bool word_is_zero(Word a) {
    return !(a.limb[0] | a.limb[1] | a.limb[2] | a.limb[3]);
}

ALWAYS_INLINE bool word_is_negative(Word a) {
    return a.limb[3] >> 63;
}

ALWAYS_INLINE Word word_and(Word a, Word b) {
    return (Word){{a.limb[0] & b.limb[0], a.limb[1] & b.limb[1], a.limb[2] & b.limb[2], a.limb[3] & b.limb[3]}};
}

ALWAYS_INLINE Word word_or(Word a, Word b) {
    return (Word){{a.limb[0] | b.limb[0], a.limb[1] | b.limb[1], a.limb[2] | b.limb[2], a.limb[3] | b.limb[3]}};
}

ALWAYS_INLINE Word word_xor(Word a, Word b) {
    return (Word){{a.limb[0] ^ b.limb[0], a.limb[1] ^ b.limb[1], a.limb[2] ^ b.limb[2], a.limb[3] ^ b.limb[3]}};
}

ALWAYS_INLINE Word word_not(Word a) {
    return word_xor(a, WORD_MAX);
}

ALWAYS_INLINE bool word_equal(Word a, Word b) {
    return word_is_zero(word_xor(a, b));
}

ALWAYS_INLINE uint64_t limb_add(uint64_t a, uint64_t b, bool *carry) {
    Wide sum = (Wide)a + b + *carry;
    *carry = sum >> 64;
    return (uint64_t)sum;
}

ALWAYS_INLINE uint64_t limb_subtract(uint64_t a, uint64_t b, bool *borrow) {
    Wide difference = (Wide)a - b - *borrow;
    *borrow = difference >> 127;
    return (uint64_t)difference;
}

// True if the compiler can see that it fits in 64 bits, as it can in many stencils of native code.
ALWAYS_INLINE bool known_to_fit(Word a) {
    uint64_t high = a.limb[1] | a.limb[2] | a.limb[3];
    return __builtin_constant_p(high) && !high;
}

ALWAYS_INLINE bool known_narrow(Word a, Word b) {
    return known_to_fit(a) && known_to_fit(b);
}

#ifdef __clang__
#define LIMB_OPERAND "re" // given the choice, it would always put a limb in memory
#else
#define LIMB_OPERAND "rme"
#endif

// Changes `a` by `b` limb after limb, and sets the carry. Compilers make poor code of any other way to say so.
#if defined(__x86_64__)
#define CARRY_THROUGH(a, b, carry, first, rest, portable)                                            \
    __asm__(first " %5, %0\n\t" rest " %6, %1\n\t" rest " %7, %2\n\t" rest " %8, %3"                 \
            : "+&r"(a.limb[0]), "+&r"(a.limb[1]), "+&r"(a.limb[2]), "+&r"(a.limb[3]), "=@ccc"(carry) \
            : LIMB_OPERAND(b.limb[0]), LIMB_OPERAND(b.limb[1]), LIMB_OPERAND(b.limb[2]), LIMB_OPERAND(b.limb[3]))
#else
#define CARRY_THROUGH(a, b, carry, first, rest, portable) \
    _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++) a.limb[i] = portable(a.limb[i], b.limb[i], &carry)
#endif

// Each of these three stores the wrapped result, and returns whether it wrapped.
ALWAYS_INLINE bool word_add_wraps(Word *sum, Word a, Word b) {
    bool carry = false;
    if (known_narrow(a, b))
        a.limb[1] = __builtin_add_overflow(a.limb[0], b.limb[0], &a.limb[0]);
    else
        CARRY_THROUGH(a, b, carry, "addq", "adcq", limb_add);
    *sum = a;
    return carry;
}

ALWAYS_INLINE bool word_sub_wraps(Word *difference, Word a, Word b) {
    bool borrow = false;
    if (known_narrow(a, b)) {
        borrow = a.limb[0] < b.limb[0];
        a = (Word){{a.limb[0] - b.limb[0], -(uint64_t)borrow, -(uint64_t)borrow, -(uint64_t)borrow}};
    } else {
        CARRY_THROUGH(a, b, borrow, "subq", "sbbq", limb_subtract);
    }
    *difference = a;
    return borrow;
}

bool word_mul_long(Word *product, const Word *a, const Word *b);

ALWAYS_INLINE bool word_both_fit_128(Word a, Word b) {
    return !(a.limb[2] | a.limb[3] | b.limb[2] | b.limb[3]);
}

ALWAYS_INLINE bool word_mul_wraps(Word *product, Word a, Word b) {
    if (UNLIKELY(!word_both_fit_128(a, b))) {
        Word x = a, y = b; // copies, so that only this path needs them in memory
        return word_mul_long(product, &x, &y);
    }
    Wide low = (Wide)a.limb[0] * b.limb[0];
    Wide cross = (Wide)a.limb[1] * b.limb[0] + (uint64_t)(low >> 64);
    Wide middle = (Wide)a.limb[0] * b.limb[1] + (uint64_t)cross;
    Wide high = (Wide)a.limb[1] * b.limb[1] + (uint64_t)(cross >> 64) + (uint64_t)(middle >> 64);
    *product = (Word){{(uint64_t)low, (uint64_t)middle, (uint64_t)high, (uint64_t)(high >> 64)}};
    return false;
}

ALWAYS_INLINE Word word_add(Word a, Word b) {
    word_add_wraps(&a, a, b);
    return a;
}

ALWAYS_INLINE Word word_sub(Word a, Word b) {
    word_sub_wraps(&a, a, b);
    return a;
}

ALWAYS_INLINE Word word_mul(Word a, Word b) {
    Word product;
    word_mul_wraps(&product, a, b);
    return product;
}

ALWAYS_INLINE Word word_negate(Word a) {
    return word_sub(word_of(0), a);
}

static inline Word word_magnitude(Word a) {
    return word_is_negative(a) ? word_negate(a) : a;
}

ALWAYS_INLINE bool word_less(Word a, Word b) {
    if (known_to_fit(a)) return !word_fits_64(b) || a.limb[0] < b.limb[0];
    if (known_to_fit(b)) return word_fits_64(a) && a.limb[0] < b.limb[0];
    return word_sub_wraps(&a, a, b);
}

// For sorting: -1, 0 or 1.
static inline int word_compare(Word a, Word b) {
    return word_less(b, a) - word_less(a, b);
}

ALWAYS_INLINE bool word_signed_less(Word a, Word b) {
    if (known_narrow(a, b)) return word_less(a, b);
    a.limb[3] ^= 1ull << 63;
    b.limb[3] ^= 1ull << 63;
    return word_less(a, b);
}

// The low limb of the pair after a shift to the right, and its high limb after one to the left. The shift is below 64.
ALWAYS_INLINE uint64_t limb_funnel(uint64_t high, uint64_t low, unsigned shift) {
    return low >> shift | high << 1 << (63 - shift);
}

ALWAYS_INLINE uint64_t limb_funnel_left(uint64_t high, uint64_t low, unsigned shift) {
    return high << shift | low >> 1 >> (63 - shift);
}

// Shifts of 256 bits or more leave nothing.
ALWAYS_INLINE Word word_shr(Word a, uint64_t bits) {
    if (bits >= WORD_BITS) return word_of(0);
    if (bits & 128) a = (Word){{a.limb[2], a.limb[3], 0, 0}};
    if (bits & 64) a = (Word){{a.limb[1], a.limb[2], a.limb[3], 0}};
    unsigned n = bits & 63;
    return (Word){{limb_funnel(a.limb[1], a.limb[0], n), limb_funnel(a.limb[2], a.limb[1], n),
                   limb_funnel(a.limb[3], a.limb[2], n), a.limb[3] >> n}};
}

ALWAYS_INLINE Word word_shl(Word a, uint64_t bits) {
    if (bits >= WORD_BITS) return word_of(0);
    if (bits & 128) a = (Word){{0, 0, a.limb[0], a.limb[1]}};
    if (bits & 64) a = (Word){{0, a.limb[0], a.limb[1], a.limb[2]}};
    unsigned n = bits & 63;
    return (Word){{a.limb[0] << n, limb_funnel_left(a.limb[1], a.limb[0], n), limb_funnel_left(a.limb[2], a.limb[1], n),
                   limb_funnel_left(a.limb[3], a.limb[2], n)}};
}

ALWAYS_INLINE Word word_sar(Word a, uint64_t bits) {
    return word_is_negative(a) ? word_not(word_shr(word_not(a), bits)) : word_shr(a, bits);
}

// The lowest `bits` bits set, up to 256.
ALWAYS_INLINE Word word_mask(unsigned bits) {
    return word_shr(WORD_MAX, WORD_BITS - bits);
}

// Reads the lowest `bits` bits, 1 to 256, as a signed number.
ALWAYS_INLINE Word word_sign_extend(Word a, unsigned bits) {
    return word_sar(word_shl(a, WORD_BITS - bits), WORD_BITS - bits);
}

// The number of bits up to the highest one set.
ALWAYS_INLINE unsigned word_bit_length(Word a) {
    if (a.limb[3]) return 256 - (unsigned)__builtin_clzll(a.limb[3]);
    if (a.limb[2]) return 192 - (unsigned)__builtin_clzll(a.limb[2]);
    if (a.limb[1]) return 128 - (unsigned)__builtin_clzll(a.limb[1]);
    return a.limb[0] ? 64 - (unsigned)__builtin_clzll(a.limb[0]) : 0;
}

ALWAYS_INLINE uint64_t word_hash(Word a) {
    return hash_fold(a.limb[0] ^ 0x2d358dccaa6c78a5, a.limb[1] ^ 0x9e3779b97f4a7c15) +
           hash_fold(a.limb[2] ^ 0x8bb84b93962eacc9, a.limb[3] ^ 0x4b33a62ed433d4a3);
}

// The outputs may be the inputs.
void word_divide(Word *quotient, Word *remainder, const Word *a, const Word *b);

ALWAYS_INLINE Word word_div(Word a, Word b) {
    if (known_narrow(a, b)) return word_of(b.limb[0] ? a.limb[0] / b.limb[0] : 0);
    Word operands[] = {word_copy(&a), word_copy(&b)};
    word_divide(operands, operands + 1, operands, operands + 1);
    return word_copy(operands);
}

ALWAYS_INLINE Word word_mod(Word a, Word b) {
    if (known_narrow(a, b)) return word_of(b.limb[0] ? a.limb[0] % b.limb[0] : 0);
    Word operands[] = {word_copy(&a), word_copy(&b)};
    word_divide(operands, operands + 1, operands, operands + 1);
    return word_copy(operands + 1);
}

Word word_signed_div(Word a, Word b);
Word word_signed_mod(Word a, Word b);
Word word_addmod(Word a, Word b, Word modulus);
Word word_mulmod_long(Word a, Word b, Word modulus);

ALWAYS_INLINE Word word_mulmod(Word a, Word b, Word modulus) {
    if (UNLIKELY(!word_both_fit_128(a, b))) return word_mulmod_long(a, b, modulus);
    // Solidity's full-width multiplication uses the largest modulus, which such a product is below.
    return word_equal(modulus, WORD_MAX) ? word_mul(a, b) : word_mod(word_mul(a, b), modulus);
}

// a * b / divisor with a product of full width, rounded down. WORD_MAX if that does not fit.
Word word_mul_div(Word a, Word b, Word divisor);

Word word_exp(Word base, Word exponent);

// The nearest double, reading the word as unsigned or as signed.
double word_to_double(Word a);
double word_to_signed_double(Word a);

// The number with only its first two decimal digits left.
Word word_round_down(Word a);

// Text that lives as long as the expression that made it: `printf("%s", word_decimal(a).text)`.
typedef struct WordText {
    char text[80];
} WordText;

WordText word_decimal(Word a);

// 0x and at least `digits` digits, up to 64.
WordText word_hex(Word a, unsigned digits);

// Decimal digits, or hexadecimal ones after 0x. False for anything else, or a number that does not fit.
MUST_USE bool word_parse(Word *word, const char *text);

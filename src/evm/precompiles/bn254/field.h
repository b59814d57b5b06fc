// BN254's base field Fp, and Fp2 = Fp[i] / (i^2 + 1). Nothing here is secret, so nothing runs in constant time.
#pragma once

#include "evm/word.h"

// The element x is held in Montgomery's form, as x 2^256 mod p. A zeroed Fp is zero.
typedef struct Fp {
    Word scaled;
} Fp;

typedef struct Fp2 {
    Fp real, imaginary;
} Fp2;

#define FP_PRIME ((Word){{0x3c208c16d87cfd47, 0x97816a916871ca8d, 0xb85045b68181585d, 0x30644e72e131a029}})
#define FP_ONE ((Fp){{{0xd35d438dc58f0d9d, 0x0a78eb28f5c70b3d, 0x666ea36f7879462c, 0x0e0a77c19a07df2f}}})
#define FP2_ONE ((Fp2){.real = FP_ONE})

// False unless the number is below p.
MUST_USE bool fp_decode(Fp *element, Word number);
Word fp_encode(Fp a);

Fp fp_add(Fp a, Fp b);
Fp fp_sub(Fp a, Fp b);
Fp fp_mul(Fp a, Fp b);

// The inverse of zero is zero.
Fp fp_invert(Fp a);

static inline bool fp_is_zero(Fp a) {
    return word_is_zero(a.scaled);
}

static inline Fp fp_negate(Fp a) {
    return fp_sub((Fp){0}, a);
}

static inline Fp fp_double(Fp a) {
    return fp_add(a, a);
}

static inline Fp fp_triple(Fp a) {
    return fp_add(fp_double(a), a);
}

static inline Fp fp_square(Fp a) {
    return fp_mul(a, a);
}

Fp2 fp2_add(Fp2 a, Fp2 b);
Fp2 fp2_sub(Fp2 a, Fp2 b);
Fp2 fp2_mul(Fp2 a, Fp2 b);
Fp2 fp2_square(Fp2 a);
Fp2 fp2_invert(Fp2 a);

// Multiplies by xi = 9 + i, the element from which both the larger fields and the twisted curve are built.
Fp2 fp2_mul_xi(Fp2 a);

static inline bool fp2_is_zero(Fp2 a) {
    return fp_is_zero(a.real) && fp_is_zero(a.imaginary);
}

static inline bool fp2_equal(Fp2 a, Fp2 b) {
    return fp2_is_zero(fp2_sub(a, b));
}

static inline Fp2 fp2_negate(Fp2 a) {
    return fp2_sub((Fp2){0}, a);
}

static inline Fp2 fp2_double(Fp2 a) {
    return fp2_add(a, a);
}

static inline Fp2 fp2_scale(Fp2 a, Fp factor) {
    return (Fp2){fp_mul(a.real, factor), fp_mul(a.imaginary, factor)};
}

// The same as raising to the power p.
static inline Fp2 fp2_conjugate(Fp2 a) {
    return (Fp2){a.real, fp_negate(a.imaginary)};
}

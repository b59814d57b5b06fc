#include "evm/precompiles/bn254/field.h"

#include <gmp.h>

enum { LIMBS = 4 };
static_assert(GMP_NUMB_BITS == 64, "a Word's limbs are handed to GMP as they are");

#define MINUS_INVERSE_OF_PRIME 0x87d20782e4866389 // -1 / p mod 2^64

// GMP's limb is an unsigned long. On macOS, uint64_t is another type of the same size.
#define GMP_LIMBS(word) ((const mp_limb_t *)(word).limb)

// 2^512 mod p
static const Fp SCALE_SQUARED = {{{0xf32cfc5b538afa89, 0xb5e71911d44501fb, 0x47ab1eff0a417ff6, 0x06d89f71cab8351f}}};

bool fp_decode(Fp *element, Word number) {
    if (!word_less(number, FP_PRIME)) return false;
    *element = fp_mul((Fp){number}, SCALE_SQUARED);
    return true;
}

Word fp_encode(Fp a) {
    return fp_mul(a, (Fp){word_of(1)}).scaled;
}

// The borrow is as good as random, so a mask is quicker than a branch.
ALWAYS_INLINE Fp subtract(Word a, Word b) {
    uint64_t mask = -(uint64_t)word_sub_wraps(&a, a, b);
    return (Fp){word_add(a, word_and(FP_PRIME, (Word){{mask, mask, mask, mask}}))};
}

Fp fp_add(Fp a, Fp b) {
    return subtract(word_add(a.scaled, b.scaled), FP_PRIME);
}

Fp fp_sub(Fp a, Fp b) {
    return subtract(a.scaled, b.scaled);
}

// Montgomery's reduction: adds the multiple of p that clears the product's low half, and keeps the high half.
Fp fp_mul(Fp a, Fp b) {
    const Word prime = FP_PRIME;
    mp_limb_t product[2 * LIMBS];
    Word carries, high;
    mpn_mul_n(product, GMP_LIMBS(a.scaled), GMP_LIMBS(b.scaled), LIMBS);
    for (int i = 0; i < LIMBS; i++)
        carries.limb[i] = mpn_addmul_1(product + i, GMP_LIMBS(prime), LIMBS, product[i] * MINUS_INVERSE_OF_PRIME);
    memcpy(&high, product + LIMBS, sizeof high);
    return subtract(word_add(high, carries), prime);
}

Fp fp_invert(Fp a) {
    const Word prime = FP_PRIME, number = fp_encode(a);
    Fp unscaled = {0};
    mpz_t inverse, number_view, prime_view;
    mpz_init(inverse);
    if (mpz_invert(inverse, mpz_roinit_n(number_view, GMP_LIMBS(number), LIMBS),
                   mpz_roinit_n(prime_view, GMP_LIMBS(prime), LIMBS)))
        for (int i = 0; i < LIMBS; i++) unscaled.scaled.limb[i] = mpz_getlimbn(inverse, i);
    mpz_clear(inverse);
    return fp_mul(unscaled, SCALE_SQUARED);
}

Fp2 fp2_add(Fp2 a, Fp2 b) {
    return (Fp2){fp_add(a.real, b.real), fp_add(a.imaginary, b.imaginary)};
}

Fp2 fp2_sub(Fp2 a, Fp2 b) {
    return (Fp2){fp_sub(a.real, b.real), fp_sub(a.imaginary, b.imaginary)};
}

Fp2 fp2_mul(Fp2 a, Fp2 b) {
    Fp reals = fp_mul(a.real, b.real), imaginaries = fp_mul(a.imaginary, b.imaginary);
    Fp sums = fp_mul(fp_add(a.real, a.imaginary), fp_add(b.real, b.imaginary));
    return (Fp2){fp_sub(reals, imaginaries), fp_sub(sums, fp_add(reals, imaginaries))};
}

Fp2 fp2_square(Fp2 a) {
    return (Fp2){fp_mul(fp_add(a.real, a.imaginary), fp_sub(a.real, a.imaginary)),
                 fp_double(fp_mul(a.real, a.imaginary))};
}

Fp2 fp2_invert(Fp2 a) {
    return fp2_scale(fp2_conjugate(a), fp_invert(fp_add(fp_square(a.real), fp_square(a.imaginary))));
}

Fp2 fp2_mul_xi(Fp2 a) {
    return (Fp2){fp_sub(fp_triple(fp_triple(a.real)), a.imaginary), fp_add(fp_triple(fp_triple(a.imaginary)), a.real)};
}

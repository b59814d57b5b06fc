#include "evm/precompiles/bn254/tower.h"

// w^(p - 1), which is xi^((p - 1) / 6)
static const Fp2 FROBENIUS_FACTOR = {
    {{{0xaf9ba69633144907, 0xca6b1d7387afb78a, 0x11bded5ef08a2087, 0x02f34d751a1f3a7c}}},
    {{{0xa222ae234c492d72, 0xd00f02a4565de15b, 0xdc2ff3a253dfc926, 0x10a75716b3899551}}},
};

static Fp6 fp6_add(Fp6 a, Fp6 b) {
    return (Fp6){fp2_add(a.c0, b.c0), fp2_add(a.c1, b.c1), fp2_add(a.c2, b.c2)};
}

static Fp6 fp6_sub(Fp6 a, Fp6 b) {
    return (Fp6){fp2_sub(a.c0, b.c0), fp2_sub(a.c1, b.c1), fp2_sub(a.c2, b.c2)};
}

static Fp6 fp6_scale(Fp6 a, Fp2 factor) {
    return (Fp6){fp2_mul(a.c0, factor), fp2_mul(a.c1, factor), fp2_mul(a.c2, factor)};
}

static Fp6 fp6_mul_v(Fp6 a) {
    return (Fp6){fp2_mul_xi(a.c2), a.c0, a.c1};
}

// Karatsuba's trick: a0 b1 + a1 b0 in one multiplication, given a0 b0 and a1 b1.
static Fp2 cross_terms(Fp2 a0, Fp2 a1, Fp2 b0, Fp2 b1, Fp2 a0_b0, Fp2 a1_b1) {
    return fp2_sub(fp2_mul(fp2_add(a0, a1), fp2_add(b0, b1)), fp2_add(a0_b0, a1_b1));
}

static Fp6 fp6_mul(Fp6 a, Fp6 b) {
    Fp2 t0 = fp2_mul(a.c0, b.c0), t1 = fp2_mul(a.c1, b.c1), t2 = fp2_mul(a.c2, b.c2);
    return (Fp6){
        fp2_add(t0, fp2_mul_xi(cross_terms(a.c1, a.c2, b.c1, b.c2, t1, t2))),
        fp2_add(cross_terms(a.c0, a.c1, b.c0, b.c1, t0, t1), fp2_mul_xi(t2)),
        fp2_add(cross_terms(a.c0, a.c2, b.c0, b.c2, t0, t2), t1),
    };
}

// Multiplies by b0 + b1 v.
static Fp6 fp6_mul_linear(Fp6 a, Fp2 b0, Fp2 b1) {
    Fp2 t0 = fp2_mul(a.c0, b0), t1 = fp2_mul(a.c1, b1);
    return (Fp6){fp2_add(t0, fp2_mul_xi(fp2_mul(a.c2, b1))), cross_terms(a.c0, a.c1, b0, b1, t0, t1),
                 fp2_add(t1, fp2_mul(a.c2, b0))};
}

static Fp6 fp6_invert(Fp6 a) {
    Fp6 adjugate = {
        fp2_sub(fp2_square(a.c0), fp2_mul_xi(fp2_mul(a.c1, a.c2))),
        fp2_sub(fp2_mul_xi(fp2_square(a.c2)), fp2_mul(a.c0, a.c1)),
        fp2_sub(fp2_square(a.c1), fp2_mul(a.c0, a.c2)),
    };
    Fp2 norm = fp6_mul(a, adjugate).c0;
    return fp6_scale(adjugate, fp2_invert(norm));
}

bool fp12_is_one(Fp12 a) {
    const Fp12 one = FP12_ONE;
    return memcmp(&a, &one, sizeof one) == 0;
}

// Finishes Karatsuba's multiplication, from the products of the even halves, of the odd halves and of their sums.
static Fp12 combine(Fp6 evens, Fp6 odds, Fp6 sums) {
    return (Fp12){fp6_add(evens, fp6_mul_v(odds)), fp6_sub(sums, fp6_add(evens, odds))};
}

Fp12 fp12_mul(Fp12 a, Fp12 b) {
    return combine(fp6_mul(a.even, b.even), fp6_mul(a.odd, b.odd),
                   fp6_mul(fp6_add(a.even, a.odd), fp6_add(b.even, b.odd)));
}

Fp12 fp12_mul_line(Fp12 a, Line line) {
    return combine(fp6_scale(a.even, line.w0), fp6_mul_linear(a.odd, line.w1, line.w3),
                   fp6_mul_linear(fp6_add(a.even, a.odd), fp2_add(line.w0, line.w1), line.w3));
}

Fp12 fp12_square(Fp12 a) {
    Fp6 cross = fp6_mul(a.even, a.odd);
    Fp6 mixed = fp6_mul(fp6_add(a.even, a.odd), fp6_add(a.even, fp6_mul_v(a.odd)));
    return (Fp12){fp6_sub(mixed, fp6_add(cross, fp6_mul_v(cross))), fp6_add(cross, cross)};
}

Fp12 fp12_conjugate(Fp12 a) {
    return (Fp12){a.even, {fp2_negate(a.odd.c0), fp2_negate(a.odd.c1), fp2_negate(a.odd.c2)}};
}

Fp12 fp12_invert(Fp12 a) {
    Fp12 conjugate = fp12_conjugate(a);
    Fp6 factor = fp6_invert(fp12_mul(a, conjugate).even);
    return (Fp12){fp6_mul(conjugate.even, factor), fp6_mul(conjugate.odd, factor)};
}

Fp2 fp12_frobenius_term(Fp2 c, int degree) {
    c = fp2_conjugate(c);
    while (degree--) c = fp2_mul(c, FROBENIUS_FACTOR);
    return c;
}

Fp12 fp12_frobenius(Fp12 a) {
    return (Fp12){
        {fp12_frobenius_term(a.even.c0, 0), fp12_frobenius_term(a.even.c1, 2), fp12_frobenius_term(a.even.c2, 4)},
        {fp12_frobenius_term(a.odd.c0, 1), fp12_frobenius_term(a.odd.c1, 3), fp12_frobenius_term(a.odd.c2, 5)},
    };
}

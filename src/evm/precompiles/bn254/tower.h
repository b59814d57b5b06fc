// The field in which pairings take their values: Fp12 = Fp6[w] / (w^2 - v), over Fp6 = Fp2[v] / (v^3 - xi).
#pragma once

#include "evm/precompiles/bn254/field.h"

// c0 + c1 v + c2 v^2
typedef struct Fp6 {
    Fp2 c0, c1, c2;
} Fp6;

// even + odd w
typedef struct Fp12 {
    Fp6 even, odd;
} Fp12;

// w0 + w1 w + w3 w^3: the value of a line at a point, which has only these three terms.
typedef struct Line {
    Fp2 w0, w1, w3;
} Line;

#define FP12_ONE ((Fp12){.even.c0 = FP2_ONE})

bool fp12_is_one(Fp12 a);
Fp12 fp12_mul(Fp12 a, Fp12 b);
Fp12 fp12_mul_line(Fp12 a, Line line);
Fp12 fp12_square(Fp12 a);
Fp12 fp12_invert(Fp12 a);

// Raises to the power p^6.
Fp12 fp12_conjugate(Fp12 a);

// Raises to the power p.
Fp12 fp12_frobenius(Fp12 a);

// The c' for which (c w^degree)^p = c' w^degree.
Fp2 fp12_frobenius_term(Fp2 c, int degree);

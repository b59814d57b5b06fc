// The group G1: the points of y^2 = x^3 + 3 over Fp. Its order is prime, so every point of the curve belongs to it.
#pragma once

#include "evm/precompiles/bn254/field.h"

// (0, 0) stands for the point at infinity.
typedef struct G1 {
    Fp x, y;
} G1;

static inline bool g1_is_infinity(G1 point) {
    return fp_is_zero(point.x) && fp_is_zero(point.y);
}

// True for the point at infinity too.
bool g1_is_on_curve(G1 point);

G1 g1_add(G1 a, G1 b);
G1 g1_mul(G1 point, Word scalar);

// The optimal ate pairing of G1 with G2, the subgroup of the same order on the twist y^2 = x^3 + 3 / xi over Fp2.
#pragma once

#include "evm/precompiles/bn254/curve.h"

// (0, 0) stands for the point at infinity.
typedef struct G2 {
    Fp2 x, y;
} G2;

typedef struct Pair {
    G1 p;
    G2 q;
} Pair;

typedef enum PairingProduct { PAIRING_IS_ONE, PAIRING_IS_NOT_ONE, PAIRING_OUTSIDE_SUBGROUP } PairingProduct;

// True for the point at infinity too. Most points of the twist are outside G2, which only the pairing finds out.
bool g2_is_on_curve(G2 point);

// Multiplies the pairings of points that are on their curves. The arena is for scratch space.
PairingProduct pairing_product(Arena *arena, const Pair *pairs, size_t count);

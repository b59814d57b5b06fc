#include "evm/precompiles/bn254/pairing.h"

#include "evm/precompiles/bn254/tower.h"

// The number u from which the curve is derived: p = 36u^4 + 36u^3 + 24u^2 + 6u + 1.
#define CURVE_SEED UINT64_C(0x44e992b44a6909f1)

// One pair's part in Miller's loop.
typedef struct Walk {
    Pair pair;
    Fp2 x, y, z; // the multiple of q reached so far: (x / z, y / z)
} Walk;

static bool g2_is_infinity(G2 point) {
    return fp2_is_zero(point.x) && fp2_is_zero(point.y);
}

bool g2_is_on_curve(G2 point) {
    Fp2 constant = fp2_sub(fp2_square(point.y), fp2_mul(fp2_square(point.x), point.x));
    return g2_is_infinity(point) || fp2_equal(fp2_mul_xi(constant), (Fp2){.real = fp_triple(FP_ONE)});
}

static G2 g2_negate(G2 point) {
    return (G2){point.x, fp2_negate(point.y)};
}

// The map psi, which multiplies a point of G2 by p. The twist's (x, y) is (x w^2, y w^3) on the curve itself.
static G2 g2_frobenius(G2 point) {
    return (G2){fp12_frobenius_term(point.x, 2), fp12_frobenius_term(point.y, 3)};
}

// Draws the line of slope rise / run through the walk's point and one whose x is other_x / z. Multiplies the product
// by the line's value at p, up to a factor in Fp2 that the final power removes, and moves on to the points' sum.
static void step(Fp12 *product, Walk *walk, Fp2 rise, Fp2 run, Fp2 other_x) {
    Fp2 rise_z = fp2_mul(rise, walk->z), run_z = fp2_mul(run, walk->z), run_y = fp2_mul(run, walk->y);
    G1 p = walk->pair.p;
    if (!g1_is_infinity(p)) {
        Line line = {fp2_scale(run_z, p.y), fp2_negate(fp2_scale(rise_z, p.x)), fp2_sub(fp2_mul(rise, walk->x), run_y)};
        *product = fp12_mul_line(*product, line);
    }
    Fp2 run2 = fp2_square(run);
    Fp2 x = fp2_sub(fp2_mul(rise, rise_z), fp2_mul(fp2_add(walk->x, other_x), run2)); // over run^2 z
    walk->y = fp2_sub(fp2_mul(rise, fp2_sub(fp2_mul(walk->x, run2), x)), fp2_mul(run_y, run2));
    walk->x = fp2_mul(x, run);
    walk->z = fp2_mul(run_z, run2);
}

static void step_double(Fp12 *product, Walk *walk) {
    Fp2 x2 = fp2_square(walk->x);
    step(product, walk, fp2_add(fp2_double(x2), x2), fp2_double(fp2_mul(walk->y, walk->z)), walk->x);
}

static void step_add(Fp12 *product, Walk *walk, G2 point) {
    Fp2 x = fp2_mul(point.x, walk->z), y = fp2_mul(point.y, walk->z);
    step(product, walk, fp2_sub(y, walk->y), fp2_sub(x, walk->x), x);
}

// Takes every walk to (6u + 2) q. The bits of 3n less those of n spell 2n with the fewest digits that are not zero.
static Fp12 miller_loop(Walk *walks, size_t count) {
    const Word length = word_add(word_mul(word_of(CURVE_SEED), word_of(6)), word_of(2));
    const Word tripled = word_mul(length, word_of(3));
    Fp12 product = FP12_ONE;
    for (unsigned bit = word_bit_length(tripled) - 2; bit >= 1; bit--) {
        int digit = (int)(word_shr(tripled, bit).limb[0] & 1) - (int)(word_shr(length, bit).limb[0] & 1);
        product = fp12_square(product);
        for (Walk *walk = walks; walk < walks + count; walk++) {
            step_double(&product, walk);
            if (digit) step_add(&product, walk, digit > 0 ? walk->pair.q : g2_negate(walk->pair.q));
        }
    }
    return product;
}

// Adds the last two lines, and tells whether q is in G2. On this twist, 6u + 2 + psi - psi^2 + psi^3 sends G2 to
// infinity and no other point, so the walk has all but done the test. A step along a vertical line, which no point of
// G2 takes, leaves z at zero for good.
static bool finish_walk(Fp12 *product, Walk *walk) {
    G2 first = g2_frobenius(walk->pair.q), second = g2_frobenius(first), end = g2_negate(g2_frobenius(second));
    step_add(product, walk, first);
    step_add(product, walk, g2_negate(second));
    return !fp2_is_zero(walk->z) && fp2_equal(walk->x, fp2_mul(end.x, walk->z)) &&
           fp2_equal(walk->y, fp2_mul(end.y, walk->z));
}

// For an element whose conjugate is its inverse, so that negative digits cost no more than positive ones.
static Fp12 power_of_seed(Fp12 base) {
    const Word tripled = word_mul(word_of(CURVE_SEED), word_of(3));
    Fp12 result = base;
    for (unsigned bit = word_bit_length(tripled) - 2; bit >= 1; bit--) {
        int digit = (int)(tripled.limb[0] >> bit & 1) - (int)(CURVE_SEED >> bit & 1);
        result = fp12_square(result);
        if (digit) result = fp12_mul(result, digit > 0 ? base : fp12_conjugate(base));
    }
    return result;
}

// Raises to the power (p^12 - 1) / r = (p^6 - 1) (p^2 + 1) (p^4 - p^2 + 1) / r. The last factor is split as in
// Scott et al., "On the final exponentiation for calculating pairings on ordinary elliptic curves" (2009).
static Fp12 final_power(Fp12 f) {
    f = fp12_mul(fp12_conjugate(f), fp12_invert(f));
    f = fp12_mul(fp12_frobenius(fp12_frobenius(f)), f);

    Fp12 u1 = power_of_seed(f), u2 = power_of_seed(u1), u3 = power_of_seed(u2);
    const struct {
        Fp12 base;
        uint64_t exponent;
    } factors[] = {
        {fp12_frobenius(fp12_mul(f, fp12_frobenius(fp12_mul(f, fp12_frobenius(f))))), 1},
        {fp12_conjugate(f), 2},
        {fp12_frobenius(fp12_frobenius(u2)), 6},
        {fp12_conjugate(fp12_frobenius(u1)), 12},
        {fp12_conjugate(fp12_mul(u1, fp12_frobenius(u2))), 18},
        {fp12_conjugate(u2), 30},
        {fp12_conjugate(fp12_mul(u3, fp12_frobenius(u3))), 36},
    };
    Fp12 result = FP12_ONE;
    for (uint64_t bit = 32; bit; bit >>= 1) {
        result = fp12_square(result);
        for (size_t i = 0; i < COUNT_OF(factors); i++)
            if (factors[i].exponent & bit) result = fp12_mul(result, factors[i].base);
    }
    return result;
}

PairingProduct pairing_product(Arena *arena, const Pair *pairs, size_t count) {
    Walk *walks = ARENA_ARRAY(arena, Walk, count);
    size_t walk_count = 0;
    for (const Pair *pair = pairs; pair < pairs + count; pair++)
        if (!g2_is_infinity(pair->q)) walks[walk_count++] = (Walk){*pair, pair->q.x, pair->q.y, FP2_ONE};
    if (!walk_count) return PAIRING_IS_ONE;

    Fp12 product = miller_loop(walks, walk_count);
    for (size_t i = 0; i < walk_count; i++)
        if (!finish_walk(&product, &walks[i])) return PAIRING_OUTSIDE_SUBGROUP;
    return fp12_is_one(final_power(product)) ? PAIRING_IS_ONE : PAIRING_IS_NOT_ONE;
}

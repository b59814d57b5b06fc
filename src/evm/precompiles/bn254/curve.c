#include "evm/precompiles/bn254/curve.h"

// The point (x / z^2, y / z^3), or infinity if z is zero. Sums in this form need no inversion.
typedef struct Jacobian {
    Fp x, y, z;
} Jacobian;

bool g1_is_on_curve(G1 point) {
    Fp right = fp_add(fp_mul(fp_square(point.x), point.x), fp_triple(FP_ONE));
    return g1_is_infinity(point) || fp_is_zero(fp_sub(fp_square(point.y), right));
}

static Jacobian jacobian_of(G1 point) {
    return g1_is_infinity(point) ? (Jacobian){0} : (Jacobian){point.x, point.y, FP_ONE};
}

static G1 affine_of(Jacobian point) {
    Fp inverse = fp_invert(point.z), inverse2 = fp_square(inverse);
    return (G1){fp_mul(point.x, inverse2), fp_mul(point.y, fp_mul(inverse2, inverse))};
}

static Jacobian twice(Jacobian a) {
    Fp rise = fp_triple(fp_square(a.x)), two_y2 = fp_double(fp_square(a.y));
    Fp old_x = fp_double(fp_mul(a.x, two_y2)), old_y = fp_double(fp_square(two_y2)); // a, scaled to the new z
    Fp x = fp_sub(fp_square(rise), fp_double(old_x));
    return (Jacobian){x, fp_sub(fp_mul(rise, fp_sub(old_x, x)), old_y), fp_double(fp_mul(a.y, a.z))};
}

static Jacobian plus(Jacobian a, G1 b) {
    if (g1_is_infinity(b)) return a;
    if (fp_is_zero(a.z)) return jacobian_of(b);
    Fp z2 = fp_square(a.z);
    Fp run = fp_sub(fp_mul(b.x, z2), a.x), rise = fp_sub(fp_mul(b.y, fp_mul(z2, a.z)), a.y);
    if (fp_is_zero(run) && fp_is_zero(rise)) return twice(a);
    Fp run2 = fp_square(run), run3 = fp_mul(run2, run);
    Fp old_x = fp_mul(a.x, run2), old_y = fp_mul(a.y, run3); // a, scaled to the new z
    Fp x = fp_sub(fp_square(rise), fp_add(run3, fp_double(old_x)));
    return (Jacobian){x, fp_sub(fp_mul(rise, fp_sub(old_x, x)), old_y), fp_mul(a.z, run)};
}

G1 g1_add(G1 a, G1 b) {
    return affine_of(plus(jacobian_of(a), b));
}

G1 g1_mul(G1 point, Word scalar) {
    if (g1_is_infinity(point)) return point;
    Jacobian product = {0};
    for (unsigned bit = word_bit_length(scalar); bit--;) {
        product = twice(product);
        if (scalar.limb[bit / 64] >> bit % 64 & 1) product = plus(product, point);
    }
    return affine_of(product);
}

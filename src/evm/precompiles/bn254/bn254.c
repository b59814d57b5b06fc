// Addition and multiplication (EIP-196) and the pairing check (EIP-197) on the curve BN254, priced by EIP-1108.
#include "evm/precompiles/bn254/pairing.h"
#include "evm/precompiles/functions.h"

enum { G1_SIZE = 2 * WORD_SIZE, G2_SIZE = 4 * WORD_SIZE, PAIR_SIZE = G1_SIZE + G2_SIZE };

static bool read_g1(G1 *point, Bytes input) {
    return fp_decode(&point->x, precompile_argument(input, 0)) && fp_decode(&point->y, precompile_argument(input, 1)) &&
           g1_is_on_curve(*point);
}

static bool read_g2(G2 *point, Bytes input) {
    Fp *const order[] = {&point->x.imaginary, &point->x.real, &point->y.imaginary, &point->y.real};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (!fp_decode(order[i], precompile_argument(input, i))) return false;
    return g2_is_on_curve(*point);
}

static void write_g1(Arena *arena, Bytes *output, G1 point) {
    uint8_t *data = precompile_output(arena, output, G1_SIZE);
    word_store(data, fp_encode(point.x));
    word_store(data + WORD_SIZE, fp_encode(point.y));
}

uint64_t bn254_add_gas(UNUSED Bytes input, UNUSED Fork fork) {
    return 150;
}

bool bn254_add_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    G1 a, b;
    if (!read_g1(&a, input) || !read_g1(&b, bytes_after(input, G1_SIZE))) return false;
    write_g1(arena, output, g1_add(a, b));
    return true;
}

uint64_t bn254_mul_gas(UNUSED Bytes input, UNUSED Fork fork) {
    return 6000;
}

bool bn254_mul_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    G1 point;
    if (!read_g1(&point, input)) return false;
    write_g1(arena, output, g1_mul(point, word_at(input, G1_SIZE)));
    return true;
}

uint64_t bn254_pairing_gas(Bytes input, UNUSED Fork fork) {
    return 45000 + 34000 * (input.size / PAIR_SIZE);
}

bool bn254_pairing_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    if (input.size % PAIR_SIZE) return false;
    size_t count = input.size / PAIR_SIZE;
    Pair *pairs = ARENA_ARRAY(arena, Pair, count);
    for (size_t i = 0; i < count; i++, input = bytes_after(input, PAIR_SIZE))
        if (!read_g1(&pairs[i].p, input) || !read_g2(&pairs[i].q, bytes_after(input, G1_SIZE))) return false;
    PairingProduct product = pairing_product(arena, pairs, count);
    if (product == PAIRING_OUTSIDE_SUBGROUP) return false;
    word_store(precompile_output(arena, output, WORD_SIZE), word_of(product == PAIRING_IS_ONE));
    return true;
}

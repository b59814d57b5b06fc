// KZG point evaluation (EIP-4844), over blst: a proof that the polynomial behind a commitment has the value y at z.
#include <blst.h>
#include <openssl/sha.h>

#include "evm/precompiles/functions.h"

enum { G1_SIZE = 48, G2_SIZE = 96, SCALAR_BITS = 255, VERSION = 1, BLOB_ELEMENTS = 4096 };

typedef struct Claim {
    uint8_t versioned_hash[WORD_SIZE], z[WORD_SIZE], y[WORD_SIZE], commitment[G1_SIZE], proof[G1_SIZE];
} Claim;

static const Word GROUP_ORDER = {{0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805, 0x73eda753299d7d48}};

// The secret of Ethereum's trusted setup times the generator of G2: all of the setup that verifying needs.
static const uint8_t SECRET_IN_G2[G2_SIZE] = {
    0xb5, 0xbf, 0xd7, 0xdd, 0x8c, 0xde, 0xb1, 0x28, 0x84, 0x3b, 0xc2, 0x87, 0x23, 0x0a, 0xf3, 0x89,
    0x26, 0x18, 0x70, 0x75, 0xcb, 0xfb, 0xef, 0xa8, 0x10, 0x09, 0xa2, 0xce, 0x61, 0x5a, 0xc5, 0x3d,
    0x29, 0x14, 0xe5, 0x87, 0x0c, 0xb4, 0x52, 0xd2, 0xaf, 0xaa, 0xab, 0x24, 0xf3, 0x49, 0x9f, 0x72,
    0x18, 0x5c, 0xbf, 0xee, 0x53, 0x49, 0x27, 0x14, 0x73, 0x44, 0x29, 0xb7, 0xb3, 0x86, 0x08, 0xe2,
    0x39, 0x26, 0xc9, 0x11, 0xcc, 0xec, 0xea, 0xc9, 0xa3, 0x68, 0x51, 0x47, 0x7b, 0xa4, 0xc6, 0x0b,
    0x08, 0x70, 0x41, 0xde, 0x62, 0x10, 0x00, 0xed, 0xc9, 0x8e, 0xda, 0xda, 0x20, 0xc1, 0xde, 0xf2};

uint64_t kzg_gas(UNUSED Bytes input, UNUSED Fork fork) {
    return 50000;
}

static bool read_scalar(blst_scalar *scalar, const uint8_t *data) {
    blst_scalar_from_bendian(scalar, data);
    return word_less(word_load(data), GROUP_ORDER);
}

static bool read_point(blst_p1_affine *point, const uint8_t *data) {
    return blst_p1_uncompress(point, data) == BLST_SUCCESS && blst_p1_affine_in_g1(point);
}

static blst_fp12 miller_loop(const blst_p1_affine *p, const blst_p2_affine *q) {
    blst_fp12 result = *blst_fp12_one();
    if (!blst_p1_affine_is_inf(p)) blst_miller_loop(&result, q, p);
    return result;
}

// Whether e(commitment - y + z * proof, 1) = e(proof, secret).
static bool holds(const Claim *claim) {
    blst_scalar z, y;
    blst_p1_affine commitment, proof, left;
    blst_p2_affine secret;
    if (!read_scalar(&z, claim->z) || !read_scalar(&y, claim->y) || !read_point(&commitment, claim->commitment) ||
        !read_point(&proof, claim->proof) || blst_p2_uncompress(&secret, SECRET_IN_G2) != BLST_SUCCESS)
        return false;
    blst_p1 sum, value;
    blst_p1_from_affine(&sum, &proof);
    blst_p1_mult(&sum, &sum, z.b, SCALAR_BITS);
    blst_p1_mult(&value, blst_p1_generator(), y.b, SCALAR_BITS);
    blst_p1_cneg(&value, true);
    blst_p1_add_or_double(&sum, &sum, &value);
    blst_p1_add_or_double_affine(&sum, &sum, &commitment);
    blst_p1_to_affine(&left, &sum);
    blst_fp12 first = miller_loop(&left, blst_p2_affine_generator()), second = miller_loop(&proof, &secret);
    return blst_fp12_finalverify(&first, &second);
}

bool kzg_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    if (input.size != sizeof(Claim)) return false;
    const Claim *claim = (const Claim *)input.data;
    uint8_t hash[SHA256_DIGEST_LENGTH];
    SHA256(claim->commitment, G1_SIZE, hash);
    hash[0] = VERSION;
    if (memcmp(hash, claim->versioned_hash, sizeof hash) != 0 || !holds(claim)) return false;
    uint8_t *data = precompile_output(arena, output, (size_t)2 * WORD_SIZE);
    word_store(data, word_of(BLOB_ELEMENTS));
    word_store(data + WORD_SIZE, GROUP_ORDER);
    return true;
}

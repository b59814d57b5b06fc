// The prices and bodies that the table in precompiles.c lists, and what they share.
#pragma once

#include "evm/fork.h"
#include "evm/word.h"

typedef uint64_t PrecompileGas(Bytes input, Fork fork);
typedef bool PrecompileRun(Arena *arena, Bytes *output, Bytes input, Fork fork);

PrecompileGas ecrecover_gas, sha256_gas, ripemd160_gas, identity_gas, modexp_gas;
PrecompileRun ecrecover_run, sha256_run, ripemd160_run, identity_run, modexp_run;

PrecompileGas bn254_add_gas, bn254_mul_gas, bn254_pairing_gas, blake2f_gas, p256_verify_gas;
PrecompileRun bn254_add_run, bn254_mul_run, bn254_pairing_run, blake2f_run, p256_verify_run;

PrecompileGas kzg_gas, bls_g1_add_gas, bls_g1_msm_gas, bls_g2_add_gas, bls_g2_msm_gas;
PrecompileRun kzg_run, bls_g1_add_run, bls_g1_msm_run, bls_g2_add_run, bls_g2_msm_run;

PrecompileGas bls_pairing_gas, bls_g1_map_gas, bls_g2_map_gas;
PrecompileRun bls_pairing_run, bls_g1_map_run, bls_g2_map_run;

// The argument at an index, in an input made of words and read as zero past its end.
static inline Word precompile_argument(Bytes input, size_t index) {
    return word_at(input, index * WORD_SIZE);
}

// Makes the output `size` zero bytes, for the caller to fill.
static inline uint8_t *precompile_output(Arena *arena, Bytes *output, size_t size) {
    uint8_t *data = arena_alloc(arena, size);
    *output = (Bytes){data, size};
    return data;
}

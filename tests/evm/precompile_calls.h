// Calls a precompile directly, without an EVM around it. Inputs and answers are written as for sample_words().
#pragma once

#include "evm/precompiles/precompiles.h"
#include "samples.h"

enum {
    ECRECOVER = 1,
    SHA_256,
    RIPEMD_160,
    IDENTITY,
    MODEXP,
    BN254_ADD,
    BN254_MUL,
    BN254_PAIRING,
    BLAKE2F,
    KZG,
    BLS_G1_ADD,
    BLS_G1_MSM,
    BLS_G2_ADD,
    BLS_G2_MSM,
    BLS_PAIRING,
    BLS_G1_MAP,
    BLS_G2_MAP,
    LAST_BLS = BLS_G2_MAP,
    P256_VERIFY = 0x100,
};

// The P-256 signature of "sample" with SHA-256 from RFC 6979, A.2.5.
#define SAMPLE_HASH "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf "
#define P256_R "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716 "
#define P256_S "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8 "
#define P256_KEY                                                        \
    "60fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6 " \
    "7903fe1008b8bc99a41ae9e95628bc64f2f1b20c2d7e9f5177a3c294d4462299 "

uint64_t price_of(uint64_t address, Bytes input, Fork fork);

// The output, or "refused", in the form of bytes_to_hex().
const char *answer_of(Arena *arena, uint64_t address, Bytes input, Fork fork);

// Fails the test unless the precompile answers so under Osaka's rules. A null answer means that it must refuse.
void expect_answer(uint64_t address, const char *input, const char *answer);

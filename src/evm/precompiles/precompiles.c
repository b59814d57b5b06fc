#include "evm/precompiles/precompiles.h"

#include "evm/precompiles/functions.h"

typedef struct Row {
    Precompile precompile;
    Fork since;
} Row;

// Consecutive addresses, from 0x01.
static const Row ROWS[] = {
    {{"ecrecover", ecrecover_gas, .run = ecrecover_run}, FORK_CANCUN},
    {{"SHA-256", sha256_gas, .run = sha256_run}, FORK_CANCUN},
    {{"RIPEMD-160", ripemd160_gas, .run = ripemd160_run}, FORK_CANCUN},
    {{"identity", identity_gas, .run = identity_run}, FORK_CANCUN},
    {{"modexp", modexp_gas, .run = modexp_run}, FORK_CANCUN},
    {{"BN254 add", bn254_add_gas, .run = bn254_add_run}, FORK_CANCUN},
    {{"BN254 mul", bn254_mul_gas, .run = bn254_mul_run}, FORK_CANCUN},
    {{"BN254 pairing", bn254_pairing_gas, .run = bn254_pairing_run}, FORK_CANCUN},
    {{"BLAKE2F", blake2f_gas, .run = blake2f_run}, FORK_CANCUN},
    {{.name = "KZG point evaluation", .input_size = 192}, FORK_CANCUN},
    {{.name = "BLS12-381 G1 add", .input_size = 256}, FORK_PRAGUE},
    {{.name = "BLS12-381 G1 MSM", .input_size = 160, .repeats = true}, FORK_PRAGUE},
    {{.name = "BLS12-381 G2 add", .input_size = 512}, FORK_PRAGUE},
    {{.name = "BLS12-381 G2 MSM", .input_size = 288, .repeats = true}, FORK_PRAGUE},
    {{.name = "BLS12-381 pairing", .input_size = 384, .repeats = true}, FORK_PRAGUE},
    {{.name = "BLS12-381 map to G1", .input_size = 64}, FORK_PRAGUE},
    {{.name = "BLS12-381 map to G2", .input_size = 128}, FORK_PRAGUE},
};

enum { P256_VERIFY_ADDRESS = 0x100 };
static const Row P256_VERIFY = {{"P-256 verify", p256_verify_gas, .run = p256_verify_run}, FORK_OSAKA};

const Precompile *precompile_at(Address address, Fork fork) {
    uint64_t number = address.limb[0];
    if (LIKELY(number > P256_VERIFY_ADDRESS) || !word_fits_64(address)) return NULL;
    const Row *row = NULL;
    if (number == P256_VERIFY_ADDRESS) row = &P256_VERIFY;
    if (number >= 1 && number <= COUNT_OF(ROWS)) row = &ROWS[number - 1];
    return row && fork >= row->since ? &row->precompile : NULL;
}

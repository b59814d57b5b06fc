#include "evm/precompiles/precompiles.h"

#include "evm/precompiles/functions.h"

typedef struct Row {
    Precompile precompile;
    Fork since;
} Row;

static const Row ROWS[] = {
    {{ecrecover_gas, ecrecover_run}, FORK_HOMESTEAD},         // 0x01
    {{sha256_gas, sha256_run}, FORK_HOMESTEAD},               // 0x02
    {{ripemd160_gas, ripemd160_run}, FORK_HOMESTEAD},         // 0x03
    {{identity_gas, identity_run}, FORK_HOMESTEAD},           // 0x04
    {{modexp_gas, modexp_run}, FORK_BYZANTIUM},               // 0x05
    {{bn254_add_gas, bn254_add_run}, FORK_BYZANTIUM},         // 0x06
    {{bn254_mul_gas, bn254_mul_run}, FORK_BYZANTIUM},         // 0x07
    {{bn254_pairing_gas, bn254_pairing_run}, FORK_BYZANTIUM}, // 0x08
    {{blake2f_gas, blake2f_run}, FORK_ISTANBUL},              // 0x09
    {{kzg_gas, kzg_run}, FORK_CANCUN},                        // 0x0a
    {{bls_g1_add_gas, bls_g1_add_run}, FORK_PRAGUE},          // 0x0b
    {{bls_g1_msm_gas, bls_g1_msm_run}, FORK_PRAGUE},          // 0x0c
    {{bls_g2_add_gas, bls_g2_add_run}, FORK_PRAGUE},          // 0x0d
    {{bls_g2_msm_gas, bls_g2_msm_run}, FORK_PRAGUE},          // 0x0e
    {{bls_pairing_gas, bls_pairing_run}, FORK_PRAGUE},        // 0x0f
    {{bls_g1_map_gas, bls_g1_map_run}, FORK_PRAGUE},          // 0x10
    {{bls_g2_map_gas, bls_g2_map_run}, FORK_PRAGUE},          // 0x11
};

enum { P256_VERIFY_ADDRESS = 0x100 };
static const Row P256_VERIFY = {{p256_verify_gas, p256_verify_run}, FORK_OSAKA};

const Precompile *precompile_at(Address address, Fork fork) {
    uint64_t number = address.limb[0];
    if (LIKELY(number > P256_VERIFY_ADDRESS) || !word_fits_64(address)) return NULL;
    const Row *row = NULL;
    if (number == P256_VERIFY_ADDRESS) row = &P256_VERIFY;
    if (number >= 1 && number <= COUNT_OF(ROWS)) row = &ROWS[number - 1];
    return row && fork >= row->since ? &row->precompile : NULL;
}

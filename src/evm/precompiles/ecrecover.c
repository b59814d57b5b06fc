// The address that signed a hash. The input is the hash, v, r and s; a bad signature gets an empty answer.
#include <secp256k1_recovery.h>

#include "evm/keccak.h"
#include "evm/precompiles/functions.h"

enum { FIRST_V = 27, PUBLIC_KEY_SIZE = 1 + 2 * WORD_SIZE };

uint64_t ecrecover_gas(UNUSED Bytes input, UNUSED Fork fork) {
    return 3000;
}

bool ecrecover_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    *output = (Bytes){0};
    uint64_t v = word_clamp(precompile_argument(input, 1));
    if (v != FIRST_V && v != FIRST_V + 1) return true;

    uint8_t r_and_s[2 * WORD_SIZE];
    word_store(r_and_s, precompile_argument(input, 2));
    word_store(r_and_s + WORD_SIZE, precompile_argument(input, 3));

    // The static context needs no set-up, and serves wherever no secret is involved.
    const secp256k1_context *context = secp256k1_context_static;
    secp256k1_ecdsa_recoverable_signature signature;
    secp256k1_pubkey key;
    if (!secp256k1_ecdsa_recoverable_signature_parse_compact(context, &signature, r_and_s, (int)v - FIRST_V) ||
        !secp256k1_ecdsa_recover(context, &key, &signature, input.data))
        return true;

    uint8_t encoded[PUBLIC_KEY_SIZE];
    size_t size = sizeof encoded;
    secp256k1_ec_pubkey_serialize(context, encoded, &size, &key, SECP256K1_EC_UNCOMPRESSED);
    Word hash = keccak((Bytes){encoded + 1, size - 1});
    word_store(precompile_output(arena, output, WORD_SIZE), word_to_address(hash));
    return true;
}

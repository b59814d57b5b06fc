#include "evm/signature.h"

#include <secp256k1_recovery.h>

#include "base/memory.h"
#include "evm/keccak.h"

enum { FIRST_V = 27 };

// The library's static context cannot use private keys.
static secp256k1_context *new_context(void) {
    return memory_checked(secp256k1_context_create(SECP256K1_CONTEXT_SIGN));
}

bool key_address(Address *address, Word key) {
    uint8_t secret[WORD_SIZE], encoded[1 + 2 * WORD_SIZE];
    word_store(secret, key);
    secp256k1_context *context = new_context();
    secp256k1_pubkey point;
    size_t size = sizeof encoded;
    bool is_valid = secp256k1_ec_pubkey_create(context, &point, secret) &&
                    secp256k1_ec_pubkey_serialize(context, encoded, &size, &point, SECP256K1_EC_UNCOMPRESSED);
    if (is_valid) *address = word_to_address(keccak((Bytes){encoded + 1, size - 1}));
    secp256k1_context_destroy(context);
    return is_valid;
}

bool key_sign(Signature *signature, Word key, Word digest) {
    uint8_t secret[WORD_SIZE], message[WORD_SIZE], r_and_s[2 * WORD_SIZE];
    word_store(secret, key);
    word_store(message, digest);
    secp256k1_context *context = new_context();
    secp256k1_ecdsa_recoverable_signature made;
    int parity;
    bool is_valid = secp256k1_ecdsa_sign_recoverable(context, &made, message, secret, NULL, NULL) &&
                    secp256k1_ecdsa_recoverable_signature_serialize_compact(context, r_and_s, &parity, &made);
    if (is_valid)
        *signature = (Signature){word_load(r_and_s), word_load(r_and_s + WORD_SIZE), (uint8_t)(FIRST_V + parity)};
    secp256k1_context_destroy(context);
    return is_valid;
}

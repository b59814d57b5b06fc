#include "evm/signature.h"

#include <secp256k1_recovery.h>

#include "base/memory.h"
#include "evm/keccak.h"

// The library's static context cannot use private keys.
static secp256k1_context *new_context(void) {
    return memory_checked(secp256k1_context_create(SECP256K1_CONTEXT_SIGN));
}

static PublicKey coordinates_of(const secp256k1_pubkey *point) {
    uint8_t encoded[1 + sizeof(PublicKey)];
    size_t size = sizeof encoded;
    secp256k1_ec_pubkey_serialize(secp256k1_context_static, encoded, &size, point, SECP256K1_EC_UNCOMPRESSED);
    PublicKey key;
    memcpy(&key, encoded + 1, sizeof key);
    return key;
}

Address public_key_address(const PublicKey *key) {
    return word_to_address(keccak((Bytes){(const uint8_t *)key, sizeof *key}));
}

static Address address_of_point(const secp256k1_pubkey *point) {
    PublicKey key = coordinates_of(point);
    return public_key_address(&key);
}

bool key_public(PublicKey *public_key, Word key) {
    uint8_t secret[WORD_SIZE];
    word_store(secret, key);
    secp256k1_context *context = new_context();
    secp256k1_pubkey point;
    bool is_valid = secp256k1_ec_pubkey_create(context, &point, secret);
    if (is_valid) *public_key = coordinates_of(&point);
    secp256k1_context_destroy(context);
    return is_valid;
}

bool key_address(Address *address, Word key) {
    PublicKey public_key;
    if (!key_public(&public_key, key)) return false;
    *address = public_key_address(&public_key);
    return true;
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

bool signature_recover(Address *signer, Word digest, unsigned parity, Word r, Word s) {
    uint8_t message[WORD_SIZE], r_and_s[2 * WORD_SIZE];
    word_store(message, digest);
    word_store(r_and_s, r);
    word_store(r_and_s + WORD_SIZE, s);
    const secp256k1_context *context = secp256k1_context_static;
    secp256k1_ecdsa_recoverable_signature signature;
    secp256k1_pubkey point;
    bool is_valid = parity <= 1 &&
                    secp256k1_ecdsa_recoverable_signature_parse_compact(context, &signature, r_and_s, (int)parity) &&
                    secp256k1_ecdsa_recover(context, &point, &signature, message);
    if (is_valid) *signer = address_of_point(&point);
    return is_valid;
}

bool signature_is_low(Word s) {
    static const Word HALF_ORDER = {{0xdfe92f46681b20a0, 0x5d576e7357a4501d, 0xffffffffffffffff, 0x7fffffffffffffff}};
    return !word_less(HALF_ORDER, s);
}

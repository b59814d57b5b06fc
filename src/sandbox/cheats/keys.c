// Addresses and signatures of the keys that a suite makes up.
#include <secp256k1_recovery.h>

#include "sandbox/cheats/cheat.h"

enum { FIRST_V = 27 };

static const Word CURVE_ORDER = {{0xbfd25e8cd0364141, 0xbaaedce6af48a03b, 0xfffffffffffffffe, 0xffffffffffffffff}};

static secp256k1_context *curve_of(CheatState *state) {
    if (!state->curve) state->curve = memory_checked(secp256k1_context_create(SECP256K1_CONTEXT_SIGN));
    return state->curve;
}

void keys_free(CheatState *state) {
    if (state->curve) secp256k1_context_destroy(state->curve);
}

static Status refuse_key(const Cheat *cheat) {
    if (!cheat_bool(cheat, 0)) return cheat_fail(cheat, "private key cannot be 0");
    return cheat_fail(cheat, "private key must be less than the Secp256k1 curve order (%s)",
                      word_decimal(CURVE_ORDER).text);
}

// A derivation costs as much as many whole calls, and handlers repeat the same few.
static Status address_of_key(const Cheat *cheat) {
    Word key = cheat_word(cheat, 0);
    KnownKey *known = &cheat->state->known_keys[word_hash(key) % COUNT_OF(cheat->state->known_keys)];
    if (word_is_zero(key) || !word_equal(known->key, key)) {
        const secp256k1_context *curve = curve_of(cheat->state);
        secp256k1_pubkey point;
        if (!secp256k1_ec_pubkey_create(curve, &point, cheat->arguments.data)) return refuse_key(cheat);
        uint8_t encoded[1 + 2 * WORD_SIZE];
        size_t size = sizeof encoded;
        secp256k1_ec_pubkey_serialize(curve, encoded, &size, &point, SECP256K1_EC_UNCOMPRESSED);
        *known = (KnownKey){key, word_to_address(keccak((Bytes){encoded + 1, size - 1}))};
    }
    return cheat_return_word(cheat, known->address);
}

static Status sign(const Cheat *cheat) {
    const secp256k1_context *curve = curve_of(cheat->state);
    const uint8_t *key = cheat->arguments.data, *digest = key + WORD_SIZE;
    secp256k1_ecdsa_recoverable_signature signature;
    if (!secp256k1_ecdsa_sign_recoverable(curve, &signature, digest, key, NULL, NULL)) return refuse_key(cheat);
    uint8_t r_and_s[2 * WORD_SIZE];
    int parity;
    secp256k1_ecdsa_recoverable_signature_serialize_compact(curve, r_and_s, &parity, &signature);
    Word r = word_load(r_and_s), s = word_load(r_and_s + WORD_SIZE);
    if (cheat->abi->outputs->count == 3)
        return cheat_return(cheat, (AbiValue[]){{.word = word_of(FIRST_V + parity)}, {.word = r}, {.word = s}});
    // EIP-2098
    return cheat_return(cheat, (AbiValue[]){{.word = r}, {.word = word_or(s, word_shl(word_of(parity), 255))}});
}

const CheatRow KEY_CHEATS[] = {
    {"addr(uint256)(address)", address_of_key, 0},
    {"sign(uint256,bytes32)(uint8,bytes32,bytes32)", sign, 0},
    {"signCompact(uint256,bytes32)(bytes32,bytes32)", sign, 0},
    {0},
};

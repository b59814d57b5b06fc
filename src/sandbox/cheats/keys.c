// Addresses and signatures of the keys that a suite makes up.
#include "evm/signature.h"
#include "sandbox/cheats/cheat.h"

static const Word CURVE_ORDER = {{0xbfd25e8cd0364141, 0xbaaedce6af48a03b, 0xfffffffffffffffe, 0xffffffffffffffff}};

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
        if (!key_address(&known->address, key)) return refuse_key(cheat);
        known->key = key;
    }
    return cheat_return_word(cheat, known->address);
}

static Status sign(const Cheat *cheat) {
    Signature made;
    if (!key_sign(&made, cheat_word(cheat, 0), cheat_word(cheat, 1))) return refuse_key(cheat);
    if (cheat->abi->outputs->count == 3)
        return cheat_return(cheat, (AbiValue[]){{.word = word_of(made.v)}, {.word = made.r}, {.word = made.s}});
    // EIP-2098
    Word parity = word_shl(word_of(!(made.v & 1)), WORD_BITS - 1);
    return cheat_return(cheat, (AbiValue[]){{.word = made.r}, {.word = word_or(made.s, parity)}});
}

const CheatRow KEY_CHEATS[] = {
    {"addr(uint256)(address)", address_of_key, 0},
    {"sign(uint256,bytes32)(uint8,bytes32,bytes32)", sign, 0},
    {"signCompact(uint256,bytes32)(bytes32,bytes32)", sign, 0},
    {0},
};

// Private keys, and the signatures that the ecrecover precompile takes.
#pragma once

#include "evm/word.h"

enum { PRECOMPILE_ECRECOVER = 1 }; // its address
enum { FIRST_V = 27 };

typedef struct Signature {
    Word r, s; // `s` is the lower of the two that are valid
    uint8_t v; // 27 or 28
} Signature;

typedef struct PublicKey {
    uint8_t x[WORD_SIZE], y[WORD_SIZE];
} PublicKey;

Address public_key_address(const PublicKey *key);

// Each is false for a key that is zero, or not below the curve's order.
MUST_USE bool key_public(PublicKey *public_key, Word key);
MUST_USE bool key_address(Address *address, Word key);
MUST_USE bool key_sign(Signature *signature, Word key, Word digest);

// Who signed the digest. The parity is `v` less 27. False if the signature is not valid.
MUST_USE bool signature_recover(Address *signer, Word digest, unsigned parity, Word r, Word s);

// True for the lower `s`, which is the only one that a transaction may have (EIP-2).
bool signature_is_low(Word s);

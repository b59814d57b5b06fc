// EIP-7702: an account's signed consent to run another's code as its own.
#pragma once

#include "evm/state.h"

typedef struct Authorization {
    Word chain_id; // zero for any
    Address delegate;
    uint64_t nonce;
    uint8_t parity;
    Word r, s;
} Authorization;

// What is signed.
Word authorization_digest(const Authorization *authorization);

// Who signed it. False if the signature is not valid.
MUST_USE bool authorization_signer(Address *signer, const Authorization *authorization);

// Gives the account the code that stands for a delegation, or none for the zero address.
void authorization_delegate(State *state, Account *account, Address delegate);

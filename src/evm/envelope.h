// A transaction as a chain takes it: with a type, a nonce and what it offers for gas (EIP-2718).
#pragma once

#include "base/error.h"
#include "evm/transaction.h"

typedef enum EnvelopeType {
    ENVELOPE_LEGACY,
    ENVELOPE_ACCESS_LIST,
    ENVELOPE_DYNAMIC_FEE,
    ENVELOPE_BLOB,
    ENVELOPE_SET_CODE,
} EnvelopeType;

typedef struct Envelope {
    EnvelopeType type;
    Transaction content; // its origin is the signer, and it has no accounts yet
    Address recipient;
    bool has_chain_id;
    uint64_t chain_id, nonce;
    Word max_fee, max_priority_fee; // for each gas; both are the price, if it names just that
    Word max_blob_fee;
} Envelope;

// Reads a signed one, and recovers its signer. It points into the bytes and the arena. The errors are in forge's words.
MUST_USE bool envelope_decode(Arena *arena, Envelope *envelope, Bytes bytes, Error *error);

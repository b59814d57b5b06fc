// What a chain does with a transaction besides running it: it checks it, counts it, and charges for it.
#pragma once

#include "evm/envelope.h"

// Checks that may be left out.
enum {
    WAIVE_NONCE = 1,
    WAIVE_SENDER_CODE = 2, // EIP-3607
    WAIVE_SIZES = 4,       // of its gas (EIP-7825) and of its creation code (EIP-3860)
    WAIVE_ALL = WAIVE_NONCE | WAIVE_SENDER_CODE | WAIVE_SIZES,
};

// False if it could not be in the Vm's block. The errors are in forge's words.
MUST_USE bool inclusion_check(Vm *vm, const Envelope *envelope, unsigned waived, Error *error);

// Runs one that passes the check. That may be in the midst of another transaction, whose record it then adds to.
Result inclusion_run(Vm *vm, const Envelope *envelope);

// The price of blob gas in a block with this excess of it.
Word inclusion_blob_price(Fork fork, uint64_t excess);

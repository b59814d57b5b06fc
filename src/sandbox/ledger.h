// The ledger: what every account has gained and lost since the set-up and the deployments, in ether and in ERC-20,
// ERC-721 and ERC-1155 tokens. It is kept only where there is an attacker, whose two accounts count as one.
//
// Its totals are in the storage of the attacker's contract, so they are saved and rolled back with the state.
#pragma once

#include "sandbox/sandbox.h"

// The ledger posts the first for everyone, and attacker/takings.h the rest for the attacker.
typedef enum Column { COLUMN_NET = 1, COLUMN_EARNED, COLUMN_OUTSIDE_TRADES, COLUMN_FIRST_MOVE } Column;

// What the latest transaction moved.
const Transfers *ledger_transfers(Sandbox *sandbox);

// Books that.
void ledger_post(Sandbox *sandbox);

// Where one total is kept. It is signed.
Slot *ledger_cell(Sandbox *sandbox, Column column, const Address *holder, const Asset *asset);

// Larger amounts count as this large, so that totals keep their sign.
static inline Word ledger_amount(const Transfer *transfer) {
    enum { BITS = 240 };
    return word_bit_length(transfer->amount) > BITS ? word_mask(BITS) : transfer->amount;
}

// What the account has got of the asset, less what it has given.
static inline Word ledger_net(Sandbox *sandbox, Address holder, Asset asset) {
    return ledger_cell(sandbox, COLUMN_NET, &holder, &asset)->value;
}

// The attacker's part in the latest transaction.
static inline Dealings ledger_attackers_dealings(Sandbox *sandbox) {
    return transfers_dealings(ledger_transfers(sandbox), sandbox->actors->attacker);
}

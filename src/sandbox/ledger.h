// The attacker's books: what it has paid and received over the sequence so far, in ether and in each ERC-20 token.
// They are kept in the attacker's storage, so they are saved and rolled back with the state.
//
// A transaction in which it gives one asset and gets another is a trade. Each re-entry counts as a transaction of its
// own. Tokens minted for nothing cost nobody anything, so they are left out, and spending them is a debt. But a token
// on a real chain is no mock: whatever the attacker spends of it, it has. It can owe only what it borrowed (loan.h).
#pragma once

#include "evm/vm.h"

typedef struct Sandbox Sandbox;

static const Address LEDGER_ETHER = {{0, 0, UINT64_MAX}}; // no token's address, not even a stand-in's at 0

// How many assets the attacker is short of.
typedef struct Debts {
    uint16_t in_all, outside_trades, of_stand_ins;
    bool are_unknown; // a stand-in token has given an answer that its balances do not back
} Debts;

// Tokens that the attacker is ahead by, with no loss of another asset to set against them.
typedef struct TokenGain {
    bool is_present;
    Address token;
    Word amount;
    uint32_t log; // of the transfer that brought it
} TokenGain;

typedef struct TokenTransfer {
    Address token, from, to;
    Word amount;
} TokenTransfer;

// True, with its parts, if the log is an ERC-20 Transfer that was not undone.
bool ledger_read_transfer(const Record *record, const Log *log, TokenTransfer *transfer);

typedef VECTOR(TokenTransfer) Transfers;

// Replaces the list with what the recorded transaction moved, in ether and in tokens.
void ledger_list_transfers(Transfers *transfers, const Record *record);

// Books the transaction that has just succeeded, and sets the sandbox's token_gain.
void ledger_post(Sandbox *sandbox);

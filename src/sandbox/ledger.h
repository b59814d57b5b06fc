// The attacker's books: what it has paid and received over the sequence so far, in ether and in each ERC-20 token.
// They are kept in the attacker's storage, so they are saved and rolled back with the state.
//
// A transaction in which it gives one asset and gets another is a trade. Tokens minted for nothing cost nobody
// anything, so they are left out.
#pragma once

#include "evm/vm.h"

typedef struct Sandbox Sandbox;

// How many assets the attacker is short of.
typedef struct Debts {
    uint16_t in_all, outside_trades, of_stand_ins;
    bool are_unknown; // a stand-in token has given an answer that its balances do not back
} Debts;

// Tokens that the attacker is ahead by, with no loss of another asset to set against them.
typedef struct Windfall {
    bool is_present;
    Address token;
    Word amount;
    uint32_t log; // of the transfer that brought it
} Windfall;

typedef struct TokenTransfer {
    Address token, from, to;
    Word amount;
} TokenTransfer;

// True, with its parts, if the log is an ERC-20 Transfer that was not undone.
bool ledger_read_transfer(const Record *record, const Log *log, TokenTransfer *transfer);

// Books the transaction that has just succeeded, and sets the sandbox's windfall.
void ledger_post(Sandbox *sandbox);

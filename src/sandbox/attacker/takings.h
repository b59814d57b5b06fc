// What the ledger says of the attacker's assets: its debts, and any tokens that it is ahead by.
//
// A transaction in which it gives one asset and gets another is a trade. Each call within a reply counts as a
// transaction of its own. Tokens minted for nothing cost nobody anything, so they are not earned, and spending them is
// a debt. But a token on a real chain is no mock: whatever the attacker spends of it, it has. It can owe only what it
// borrowed (loan.h).
#pragma once

#include "sandbox/sandbox.h"

// Books the transaction that has just succeeded, and sets its `token_gain`.
void takings_post(Sandbox *sandbox);

// What the attacker has got of the asset, less what it has given, and what was minted for nothing. It is signed.
Word takings_earned(Sandbox *sandbox, Asset asset);

// Working capital: tokens that the attacker's account borrows, and must still hold when a gain is counted.
//
// The lender is not in the sandbox. The amount is added to the slot that balanceOf() reads, so a token that keeps no
// plain balances cannot be borrowed. A sequence borrows one token at most.
#pragma once

#include "sandbox/sandbox.h"

// True if the attacker could get tokens elsewhere: there is a real chain, a set-up or a pool, or a token is deployed
// for another contract to use.
bool loan_is_available(const Sandbox *sandbox);

// Null if the token cannot be borrowed. It lasts as long as the sandbox.
const LoanSlot *loan_slot_of(Sandbox *sandbox, Address token);

// The slot whose number this view of the token's returns, or null. It lasts as long as the sandbox.
const LoanSlot *loan_find_slot(Sandbox *sandbox, Address token, Bytes query);

// The most that real holders could lend. A larger loan is an invented balance.
Word loan_limit(Sandbox *sandbox, Address token);

// Does nothing if the token cannot be borrowed, or another has been.
void loan_grant(Sandbox *sandbox, const Loan *loan);

// What the attacker holds of the borrowed token, less what it owes: negative if it could not repay, 0 without a loan.
Word loan_surplus(Sandbox *sandbox);

// True for the code of the borrowed token. Its books no longer add up, which is no fault of its own.
bool loan_upsets(Sandbox *sandbox, const Contract *contract);

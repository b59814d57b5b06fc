// What the attacker puts in over a sequence: ether, tokens, or a loan.
#pragma once

#include "oracle/oracle.h"

typedef struct Stake {
    bool is_present;
    size_t first, last; // the calls that paid it
    Word largest;       // of those payments
    bool is_rigged;     // a payment that bought it nothing lay in wait for another's call, as in inflating a share
    size_t donation;    // that payment
    bool is_stolen;     // before it paid anything, it took an NFT that was not its own
    bool has_tokens;    // before the last call, whether or not it paid for them
} Stake;

// Runs the sequence again, as an experiment does.
Stake stake_of(Trial *trial);

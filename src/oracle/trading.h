// Tells a gain that comes from ordinary trading, such as arbitrage or a sandwich, from one at someone's cost.
#pragma once

#include "sandbox/runner.h"

typedef struct TradeReview {
    // A pool paid the attacker, yet in the attacker's calls no pool's shares lost value, nobody else lost anything on
    // balance, and no tokens came from nowhere.
    bool is_ordinary;

    // The call that did a pool's shares the most harm, if any did.
    const Call *culprit;
    Address pool;
    double loss; // as a part of what they were worth
} TradeReview;

// Runs the sequence again, unless the sandbox has no pool. The runner must be at its end, and is left there.
TradeReview trading_review(Runner *runner, Sequence sequence);

// What one share of the pool is worth in the present state: the root of its product, by the tokens that are really
// there. 0 if it is not a pool with any.
double trading_share_value(Sandbox *sandbox, Address address);

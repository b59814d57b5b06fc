// Tells a gain that comes from ordinary trading, such as arbitrage or a sandwich, from one at someone's cost.
//
// A pool is whatever exchanges assets at a price that the exchange itself moves. It is harmed if it only loses. Of one
// with Uniswap V2's interface more is known, and it is harmed if its shares lose value.
#pragma once

#include "sandbox/runner.h"

typedef struct TradeReview {
    // A pool paid the attacker, yet in the attacker's calls no pool was harmed, nobody else lost anything on balance,
    // and no tokens came from nowhere, except as a handout.
    bool is_ordinary;
    // Another's exchange with a pool, if the attacker later makes one too.
    const Call *others_trade;

    // The call that did a pool's shares the most harm, if any did.
    const Call *culprit;
    Address pool;
    double loss; // as a part of what they were worth
} TradeReview;

// Runs the sequence again. The runner must be at its end, and is left there.
TradeReview trading_review(Runner *runner, Sequence sequence);

// True if the call, made next, would pay each account the same for nothing, and only once.
bool trading_is_handout(Sandbox *sandbox, const Call *call);

// What one share of the pool is worth in the present state: the root of its product, by the tokens that are really
// there. 0 if it is not a pool with any.
double trading_share_value(Sandbox *sandbox, Address address);

// The search for a trade (trade.h) that pays. It keeps the best trade of each kind, going by how much it borrows, how
// much it harms the pool and what it calls, since one that loses money on the way may be a step from one that does not.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "search/executor.h"

typedef struct Speculation {
    Executor *executor;
    VECTOR(struct Venture *) ventures;
    Map by_kind;
    Map unlent; // the tokens of which it has been said that they cannot be borrowed
    uint64_t work, work_at_last_news;
} Speculation;

void speculation_free(Speculation *speculation);

// True if there is a pool, and this stage has had less than its share of the work.
bool speculation_is_due(const Speculation *s);

// Tries a few trades in the replayer. Those of a new kind, and those that pay, are then run by the search itself.
void speculation_step(Speculation *s);

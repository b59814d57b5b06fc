// Plans of several steps, each played as one move of the search: get funds, approve, enter, donate or move a price,
// act, leave. Coverage gives no reward for the steps between, so mutation seldom strings them together.
#pragma once

#include "search/executor.h"

typedef struct Scenarios {
    uint64_t work, work_at_last_news;
} Scenarios;

// True in an audit, unless they have had their share of the work.
bool scenarios_are_due(const Scenarios *scenarios, const Executor *ex);

// Plays a few.
void scenarios_step(Scenarios *scenarios, Executor *ex);

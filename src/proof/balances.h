// Who gains and who loses by a sequence, as its payments and its tokens' events show.
#pragma once

#include "sandbox/runner.h"

// As safe text: "attacker", "+1,000 DVT".
typedef struct BalanceChange {
    const char *account, *change;
} BalanceChange;

typedef struct BalanceChanges {
    BalanceChange *items;
    size_t count;
} BalanceChanges;

// Runs it. They are by asset, with the largest gain first. The deployments do not count.
BalanceChanges balances_of(Arena *arena, Runner *runner, Sequence sequence);

// What the attacker can learn by watching the chain before it acts.
#pragma once

#include "search/executor.h"

// Gives the generator the calls that the set-up and its tests made, or those within the runner's deployments.
void overhear(Executor *ex);

// The two hashes by which Ethereum commits to what a transaction did. The arena is for scratch space.
#pragma once

#include "evm/vm.h"

// The root of the state trie. An empty account counts as absent.
Word commitment_to_state(Arena *arena, const State *state);

// The hash of the list of logs that were not undone.
Word commitment_to_logs(Arena *arena, const Record *record);

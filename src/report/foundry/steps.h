// A sequence's calls as statements.
#pragma once

#include "report/foundry/draft.h"

// The reason with which a test's call of a property reverts, if that is its answer.
#define RETURNS_FALSE "the property returns false"

void steps_wait(TestDraft *draft, uint32_t seconds, uint32_t blocks);

// What happens before the call: waits, forced ether, and the stand-ins that it is the first to need.
void steps_surroundings(TestDraft *draft, const RecordedCall *recorded);

// The call itself, after the script for its replies and the values of the block that it reads.
void steps_call(TestDraft *draft, const RecordedCall *recorded);

// The same, with the amounts that these recipes give when the test runs.
void steps_call_with_shares(TestDraft *draft, const RecordedCall *recorded, Recipes recipes);
// The same, as a requirement that it succeeds or fails as it did, and returns the same.
void steps_require_ending(TestDraft *draft, const RecordedCall *recorded);
// The same for one call of its tree, as a transaction with no call within it.
void steps_node_alone(TestDraft *draft, const RecordedCall *recorded, size_t node);

// The surroundings and the call, for the recorded calls from `first` up to `end`. A call that had no effect is left
// out.
void steps_range(TestDraft *draft, size_t first, size_t end);

// A call that was not recorded.
void steps_bare_call(TestDraft *draft, const Call *call);

// Gives an account without code the kit's contract that plays it, unless that was done.
void steps_add_stand_in(TestDraft *draft, Address account);

// The kit's contract that has to play this account, which has no code of its own.
const char *steps_player_of(const TestDraft *draft, Address account);

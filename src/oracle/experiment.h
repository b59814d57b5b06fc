// Running variants of a trial's sequence, to see what its outcome depends on. The first one ends the trace and replaces
// the Vm's record, so an oracle reads what it needs from those beforehand.
#pragma once

#include "oracle/oracle.h"

// A copy whose calls can be changed, with room for this many more.
Sequence experiment_variant(const Trial *trial, size_t extra);

// Runs the variant, always at least from this call on. True if all of those calls succeed.
bool experiment_run(Trial *trial, Sequence variant, size_t from);

// Equal for equal states of storage and balances, among those reached from the state before this call.
uint64_t experiment_state_hash(const Trial *trial, size_t from);

// Weighs the attacker's gain. It is only `info` if it is an equal handout, as from an airdrop, or if it is earned by
// paying in and waiting, as interest is. It assumes a price if the deployer could have chosen another number and left
// no gain.
void experiment_weigh_gain(Trial *trial, Verdict *verdict, bool (*has_gained)(Sandbox *sandbox));

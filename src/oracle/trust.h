// The ways in which someone chooses the attacker, beyond naming it in a call, which the sequence state records.
//
// Each may run the sequence again, or a variant that it keeps in the arena. It leaves the runner at the sequence's end.
#pragma once

#include "sandbox/runner.h"

// True if the attacker opens a hash, or signs for an address, that someone else supplied and has not opened: a Merkle
// root, a hash lock or a signer. Then that account has chosen it. But what is given once may not be taken twice, so it
// is false if the last call repeats the one before it, for an amount that the attacker did not choose.
bool trust_is_given_by_hash(Runner *runner, Sequence sequence);

// The sequence with its last call made once more, at once; and whether a sequence ends so.
Sequence trust_repeat_claim(Arena *arena, Sequence sequence);
bool trust_ends_in_repeat(Sequence sequence);

// True if a privileged caller gave the attacker's address for a contract to rely on, such as a token or an oracle.
bool trust_is_misplaced(Runner *runner, Arena *arena, Sequence sequence);

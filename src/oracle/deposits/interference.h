// Whether the attacker's calls keep a user from getting a position back.
#pragma once

#include "oracle/deposits/exit.h"

// The runner must be at the end of the trial's sequence. True if the user gets the position back, by this exit, once
// the attacker's calls are left out. False if the attacker has come by that asset: it has then borrowed it, bought it,
// or shown a leak.
MUST_USE bool interference_shows(Trial *trial, const Position *position, Exit *undisturbed);

// True if nothing comes back when the user goes first, and the attacker after it. The position is then locked, not
// lost.
bool interference_locks(Trial *trial, const Position *position);

// The function to blame: the attacker's last, unless that only moves tokens; then the user's own way in.
const Function *interference_culprit(const Trial *trial, const Position *position);

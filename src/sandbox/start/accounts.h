// Who is who after a set-up.
#pragma once

#include "sandbox/transcript.h"

// Chooses the actors from the sandbox's set-up, of which this is the transcript. An account is trusted if it created a
// contract, or if another named it in a creation or in a call that moved no assets. Any other that the set-up funded,
// labelled or acted as is a user. The attacker is the one of this address, label or state variable, or with null, a
// new account.
MUST_USE bool start_choose_actors(Arena *arena, Actors *actors, Sandbox *sandbox, const Transcript *transcript,
                                  const char *attacker, Error *error);

// What others do for the attacker, or for a contract, of their own accord. A gain that rests on that is no theft.
#pragma once

#include "sandbox/sandbox.h"

// Notes in the sequence state if the latest call, which succeeded, named the attacker, was a donation, or changed a
// mock.
void gifts_note(Sandbox *sandbox);

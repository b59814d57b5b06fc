// Asks a suite, once it is set up, what forge asks it: what to call and from where, which values to try, and what to
// run before a test and after a run.
#pragma once

#include "sandbox/sandbox.h"

static const Address CREATE2_FACTORY = ADDRESS(0x4e59b448, 0x47b379578588920c, 0xa78fbf26c0b4956c);

// Fails where forge would, as for a list that names something that is not there.
MUST_USE bool selection_ask(Sandbox *sandbox, Address suite, Error *error);

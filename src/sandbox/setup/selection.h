// Asks a suite, once it is set up, what forge asks it: what to call and from where, which values to try, and what to
// run before a test and after a run.
#pragma once

#include "sandbox/sandbox.h"

// Fails where forge would, as for a list that names something that is not there.
MUST_USE bool selection_ask(Sandbox *sandbox, Address suite, Error *error);

// Changes to the tests' own contracts, which the real system lacks. What follows from one says nothing of that system.
#pragma once

#include "sandbox/sandbox.h"

// True if the latest call, which succeeded, set something in a mock or ran a function of the test: by itself, or
// through a contract that makes any call that it is given.
bool mocks_were_changed(Sandbox *sandbox);

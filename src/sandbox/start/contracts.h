// The targets of an audit that starts from a set-up.
#pragma once

#include "sandbox/sandbox.h"

// Offers every contract that the set-up has left or met, but not the test or script itself. A proxy has the functions
// of its implementation, a diamond those that it routes to its facets, and an account those of its delegate. None of
// that code is a target by itself.
void start_add_targets(Sandbox *sandbox);

// Where the test or script is.
static inline Address start_address(const Sandbox *sandbox) {
    return sandbox->genesis.calls.items->call.target;
}

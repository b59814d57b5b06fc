// Makes the world as it is before any sequence: the block, the actors, the libraries, and a suite's own set-up.
#pragma once

#include "sandbox/coverage.h"

// For a Foundry suite this runs setUp(), which may fail.
MUST_USE Sandbox *sandbox_new(const Subject *subject, Error *error);

// The same, adding what the set-up runs to the coverage. The flag interrupts long calls, from the set-up on. Either may
// be null.
MUST_USE Sandbox *sandbox_new_covering(const Subject *subject, Coverage *coverage, const atomic_bool *stop,
                                       Error *error);

// The same, showing the set-up to an observer.
MUST_USE Sandbox *sandbox_new_observed(const Subject *subject, Observer *observer, Error *error);
void sandbox_free(Sandbox *sandbox);

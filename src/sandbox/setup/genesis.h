// The world before any sequence: the block, the actors, the libraries, and a suite's own set-up.
#pragma once

#include "sandbox/sandbox.h"

MUST_USE bool genesis_build(Sandbox *sandbox, Error *error);

// For a suite's set-up. Runs a call that must succeed; the error has its trace. A constructor's target, if it has one,
// is where the contract must go.
MUST_USE bool genesis_run(Sandbox *sandbox, const Call *call, Error *error);

// Creates code that is not the project's, at an address.
MUST_USE bool genesis_create(Sandbox *sandbox, Address address, Bytes creation, Error *error);

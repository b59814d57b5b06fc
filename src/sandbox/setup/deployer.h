// The steps of a set-up. Each is kept in the sandbox's genesis.
#pragma once

#include "sandbox/sandbox.h"

// Deploys those of the contract's libraries that are not there yet.
MUST_USE bool set_up_libraries(Sandbox *sandbox, const Contract *user, Error *error);

// What follows a step's name in the error, if assay could not run it to its end.
#define SET_UP_UNDECIDED " could not be run: "

// Runs a call that must succeed; the error has its trace. A constructor's target, if it has one,
// is where the contract must go.
MUST_USE bool set_up_run(Sandbox *sandbox, const Call *call, Error *error);

// Creates code that is not the project's, at an address.
MUST_USE bool set_up_create(Sandbox *sandbox, Address address, Bytes creation, Error *error);

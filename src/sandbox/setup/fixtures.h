// A Foundry suite's fixtures: `fixtureAmount` lists values to try for every parameter called `amount`.
#pragma once

#include "sandbox/sandbox.h"

void fixtures_read(Sandbox *sandbox, Address suite);

// Null if there is none of its name and type.
const Fixture *fixtures_for(const Sandbox *sandbox, const AbiType *parameter);

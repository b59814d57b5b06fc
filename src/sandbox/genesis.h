// The world before any sequence: the block, the actors, the libraries, and a Foundry suite's own set-up.
#pragma once

#include "sandbox/sandbox.h"

MUST_USE bool genesis_build(Sandbox *sandbox, Error *error);

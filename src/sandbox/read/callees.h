// The functions that a name in a written call may mean.
#pragma once

#include "sandbox/sandbox.h"

// Those of that name at the address, or at any if it is null. The caller frees the list.
Targets callees_named(Sandbox *sandbox, const Address *address, const char *name);

// Tells a gain that comes from a bug from one that comes from the owner's choice of price.
#pragma once

#include "oracle/oracle.h"

// True if the deployer could have chosen another number, and every call would succeed but the gain be gone.
// It leaves the sandbox in no particular state.
bool pricing_decides(Trial *trial, bool (*has_gained)(Sandbox *sandbox));

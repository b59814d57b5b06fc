// Works out a call's recipes (subject/call.h) as it runs. They are written into a copy of the call, which is then the
// sandbox's latest.
#pragma once

#include "evm/transaction.h"
#include "sandbox/sandbox.h"

// True if the call has any, or one within it does.
bool recipes_are_in(const Call *call);

// Makes the copy, and gives it its own shares. A call within a reply gets its shares when it is made.
const Call *recipes_work_out_shares(Sandbox *sandbox, const Call *call);

// Tries the copy's transaction to see which digests its signatures are checked against, and signs those. A signature
// that nothing checks, or whose sender has no key, is left invalid.
void recipes_sign(Sandbox *sandbox, const Transaction *transaction, const Call *copy);

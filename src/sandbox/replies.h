// The far side of a call that leaves the code under test: the attacker's contract, and stand-ins for contracts that
// are not there. Each answers as the running call's replies say.
#pragma once

#include "sandbox/sandbox.h"

Status replies_answer(Sandbox *sandbox, Frame *frame);

// The EVM's hook: a stand-in seems to have code, and an actor's account does not.
uint64_t replies_code_size(void *context, const Account *account);

// True if the call is a re-entry, or was made within one. The transaction's own function is not to blame for those.
bool replies_within_reentry(const Record *record, const CallRecord *call);

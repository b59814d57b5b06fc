// One transaction in a sandbox, with its cheatcodes and the attacker's replies.
#pragma once

#include "evm/transaction.h"
#include "sandbox/sandbox.h"

// The call gives the replies, and is null for a check. The transaction becomes the sandbox's latest.
Result sandbox_transact(Sandbox *sandbox, const Transaction *transaction, const Call *call);

// Calls a contract as the sender of properties, and undoes whatever that changed. It too becomes the latest.
Result sandbox_check(Sandbox *sandbox, Address target, Bytes data);

// The same in an unseen probe of its own. It gives what was returned, until the next call, or nothing for a failure.
Bytes sandbox_ask(Sandbox *sandbox, Address target, Bytes data);

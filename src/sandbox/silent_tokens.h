// Tests often use a mock ERC-20 that emits no events, and the ledger reads events. For such a token, each call that
// moves some gets the `Transfer` event that it lacks. Only the Vm's record has that event: no cheatcode sees it.
#pragma once

#include "sandbox/sandbox.h"

// Adds the token to the catalog's list, if it is plain, is not under test, and has no instruction for that event.
void silent_tokens_note(Sandbox *sandbox, Address token, const Contract *contract);

void silent_tokens_after_call(Sandbox *sandbox, const Frame *frame, const Result *result);

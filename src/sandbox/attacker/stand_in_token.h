// What a stand-in does when it is used as an ERC-20 token: it keeps honest balances, in its own storage.
// Each actor starts with some, and has approved everyone; nothing else starts with any.
#pragma once

#include "sandbox/transfer.h"
#include "subject/selectors.h"

bool token_knows(uint32_t selector);

// Carries out the frame's call, whose selector it must know. False if the call must revert.
bool token_answer(Vm *vm, const Actors *actors, Frame *frame, Word *answer);

// True for the hooks by which token standards ask a recipient to accept; each expects its own selector back.
bool token_is_callback(uint32_t selector);

// What a stand-in does when it is used as an ERC-20 token: it keeps honest balances, in its own storage.
// Each actor starts with some, and has approved everyone; nothing else starts with any.
#pragma once

#include "sandbox/transfer.h"

enum {
    SELECTOR_TRANSFER = 0xa9059cbb,
    SELECTOR_TRANSFER_FROM = 0x23b872dd,
    SELECTOR_APPROVE = 0x095ea7b3,
    SELECTOR_BALANCE_OF = 0x70a08231,
    SELECTOR_TOTAL_SUPPLY = 0x18160ddd,
};

bool token_knows(uint32_t selector);

// Carries out the frame's call, whose selector it must know. False if the call must revert.
bool token_answer(Vm *vm, const Actors *actors, Frame *frame, Word *answer);

// True for the hooks by which token standards ask a recipient to accept; each expects its own selector back.
bool token_is_callback(uint32_t selector);

// The selectors of the token standards.
#pragma once

#include "base/common.h"

enum {
    // ERC-20. ERC-721 shares the first three.
    SELECTOR_TRANSFER_FROM = 0x23b872dd,
    SELECTOR_APPROVE = 0x095ea7b3,
    SELECTOR_BALANCE_OF = 0x70a08231,
    SELECTOR_TRANSFER = 0xa9059cbb,
    SELECTOR_TOTAL_SUPPLY = 0x18160ddd,
    SELECTOR_ALLOWANCE = 0xdd62ed3e,
    SELECTOR_DECIMALS = 0x313ce567,
    SELECTOR_PERMIT = 0xd505accf,
    SELECTOR_INCREASE_ALLOWANCE = 0x39509351,
    SELECTOR_DECREASE_ALLOWANCE = 0xa457c2d7,
    SELECTOR_BURN_FROM = 0x79cc6790,
    SELECTOR_MINT = 0x40c10f19, // as mocks have these two, with an account and an amount
    SELECTOR_BURN = 0x9dc29fac,
    // ERC-721. ERC-1155 shares the last two.
    SELECTOR_OWNER_OF = 0x6352211e,
    SELECTOR_GET_APPROVED = 0x081812fc,
    SELECTOR_SAFE_TRANSFER = 0x42842e0e,
    SELECTOR_SAFE_TRANSFER_WITH_DATA = 0xb88d4fde,
    SELECTOR_APPROVE_ALL = 0xa22cb465,
    SELECTOR_IS_APPROVED_FOR_ALL = 0xe985e9c5,
    // ERC-1155.
    SELECTOR_BALANCE_OF_ID = 0x00fdd58e,
    SELECTOR_TRANSFER_SOME = 0xf242432a,
    SELECTOR_TRANSFER_BATCH = 0x2eb2c2d6,
};

// True for a transfer that may be made on another's behalf.
static inline bool selector_pulls_tokens(uint32_t selector) {
    return selector == SELECTOR_TRANSFER_FROM || selector == SELECTOR_SAFE_TRANSFER ||
           selector == SELECTOR_SAFE_TRANSFER_WITH_DATA || selector == SELECTOR_TRANSFER_SOME ||
           selector == SELECTOR_TRANSFER_BATCH;
}

static inline bool selector_approves(uint32_t selector) {
    return selector == SELECTOR_APPROVE || selector == SELECTOR_APPROVE_ALL || selector == SELECTOR_PERMIT ||
           selector == SELECTOR_INCREASE_ALLOWANCE || selector == SELECTOR_DECREASE_ALLOWANCE;
}

// True for any transfer or approval.
static inline bool selector_handles_tokens(uint32_t selector) {
    return selector == SELECTOR_TRANSFER || selector_pulls_tokens(selector) || selector_approves(selector);
}

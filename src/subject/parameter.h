// What a parameter's name says about it.
#pragma once

#include "abi/type.h"

// True if one of the name's words is in the list, which ends with null. Words are set apart by case, digits and
// underscores, so `mintAmount` has no "min". A plural counts.
bool parameter_has_word(const AbiType *type, const char *const *words);

#define PARAMETER_NAMED(type, ...) parameter_has_word(type, (const char *const[]){__VA_ARGS__, NULL})

static inline bool parameter_is_id(const AbiType *type) {
    return PARAMETER_NAMED(type, "id", "pid", "tokenid", "idx", "index");
}

static inline bool parameter_is_giver(const AbiType *type) {
    return PARAMETER_NAMED(type, "from", "owner", "holder", "payer", "sender", "src");
}

static inline bool parameter_is_taker(const AbiType *type) {
    return PARAMETER_NAMED(type, "to", "receiver", "recipient", "beneficiary", "behalf", "spender", "owner", "account",
                           "user");
}

// `tokenIn` and `toToken` are tokens, and `tokenOwner` is not.
static inline bool parameter_is_token(const AbiType *type) {
    return PARAMETER_NAMED(type, "token", "asset", "currency", "underlying", "collateral") &&
           !PARAMETER_NAMED(type, "owner", "holder", "receiver", "recipient");
}

// The kinds of finding, and how much one matters.
#pragma once

#include "base/common.h"

// X(CONSTANT, name in reports, its file in oracle/kinds). That defines `const Oracle FILE_oracle`.
#define KINDS(X)                                                    \
    X(ETHER_LEAK, "ether-leak", ether_leak)                         \
    X(TOKEN_LEAK, "token-leak", token_leak)                         \
    X(NFT_LEAK, "nft-leak", nft_leak)                               \
    X(TAKEOVER, "takeover", takeover)                               \
    X(USER_LOSS, "user-loss", user_loss)                            \
    X(LOCKED_FUNDS, "locked-funds", locked_funds)                   \
    X(STANDARD_VIOLATION, "standard-violation", standard_violation) \
    X(SELFDESTRUCT, "selfdestruct", selfdestruct)                   \
    X(DELEGATECALL, "delegatecall", delegatecall)                   \
    X(REENTRANCY, "reentrancy", reentrancy)                         \
    X(TX_ORIGIN, "tx-origin", tx_origin)                            \
    X(INTEGER_OVERFLOW, "integer-overflow", integer_overflow)       \
    X(UNCHECKED_CALL, "unchecked-call", unchecked_call)             \
    X(BLOCK_DEPENDENCY, "block-dependency", block_dependency)       \
    X(ORDER_DEPENDENCY, "order-dependency", order_dependency)       \
    X(FROZEN_ETHER, "frozen-ether", frozen_ether)                   \
    X(ASSERTION, "assertion", assertion)                            \
    X(PROPERTY, "property", property)

typedef enum Kind {
#define X(constant, ...) BUG_##constant,
    KINDS(X)
#undef X
        BUG_KIND_COUNT
} Kind;

// A set of them. A zeroed one is empty.
typedef struct Kinds {
    bool has[BUG_KIND_COUNT];
} Kinds;

Kinds kinds_all(void);
Kinds kinds_only(Kind kind);

// The first, or BUG_KIND_COUNT if it is empty.
Kind kinds_first(Kinds kinds);

static inline bool kinds_any(Kinds kinds) {
    return memcmp(&kinds, &(Kinds){0}, sizeof kinds) != 0;
}

typedef enum Severity { SEVERITY_INFO, SEVERITY_LOW, SEVERITY_MEDIUM, SEVERITY_HIGH, SEVERITY_COUNT } Severity;

const char *kind_name(Kind kind);
const char *severity_name(Severity severity);

// Each is false for a name that is not one.
MUST_USE bool kind_parse(Kind *kind, const char *name);
MUST_USE bool severity_parse(Severity *severity, const char *name);

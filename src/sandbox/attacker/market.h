// Tokens and constant-product pools, seen through their own functions. A pool is anything with Uniswap V2's interface.
#pragma once

#include "sandbox/sandbox.h"

enum {
    SELECTOR_TOKEN0 = 0x0dfe1681,
    SELECTOR_TOKEN1 = 0xd21220a7,
    SELECTOR_GET_RESERVES = 0x0902f1ac,
    SELECTOR_SWAP = 0x022c0d9f,
    SELECTOR_SKIM = 0xbc25cf77,
    SELECTOR_SYNC = 0xfff6cae9,
    SELECTOR_WITHDRAW = 0x2e1a7d4d,
};

enum { MARKET_POOL_LIMIT = 16 }; // in a sandbox's catalog

typedef struct Pool {
    Address address, tokens[2];
    Word reserves[2];
} Pool;

// Each takes a null contract too.
bool market_is_pool(const Contract *contract);
bool market_is_token(const Contract *contract);

// True for a token with the interface of wrapped ether.
bool market_wraps_ether(Sandbox *sandbox, Address token);

// True for a token whose code cannot make a call that changes anything, so that it is no claim on other assets.
bool market_is_plain(Sandbox *sandbox, Address token);

// True for a plain token that is not under test, so that anyone could buy some. The contract may be null.
bool market_is_commodity(Sandbox *sandbox, Address token, const Contract *contract);

// False unless the pool is there in the present state, with both its tokens in it.
MUST_USE bool market_read_pool(Sandbox *sandbox, Pool *pool, Address address);

// Each is zero if the token does not answer.
Word market_balance(Sandbox *sandbox, Address token, Address holder);
Word market_supply(Sandbox *sandbox, Address token);

// One whole token, by its decimals, or by the usual 18.
Word market_unit(Sandbox *sandbox, Address token);

// Calldata for a function whose arguments are these words.
Bytes market_encode(Arena *arena, uint32_t selector, const Word *words, size_t count);

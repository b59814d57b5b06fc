// The secp256k1 keys that a suite makes up.
#pragma once

#include "sandbox/cheats/cheat.h"

#define WALLETS "wallets" // the map from an address to the key that is remembered for it

static const Word SECP256K1_ORDER = {{0xbfd25e8cd0364141, 0xbaaedce6af48a03b, 0xfffffffffffffffe, 0xffffffffffffffff}};

// Each is false after failing the cheatcode.
MUST_USE bool wallet_check_key(const Cheat *cheat, Word key, const char *curve, Word order);
MUST_USE bool wallet_address(const Cheat *cheat, Address *address, Word key);
MUST_USE bool wallet_remember(const Cheat *cheat, Address *address, Word key);

// What the sandbox gives its actors, and the accounts that it plays itself.
#pragma once

#include "evm/word.h"

// Addresses without code for the search to hand to a contract that wants a token or another partner.
static const Address STAND_INS[] = {ADDRESS(0x57a4d140, 0, 1), ADDRESS(0x57a4d140, 0, 2)};

// Nobody's: what happens to it would happen to anyone.
static const Address STRANGER = ADDRESS(0x57a4d140, 1, 0);

static const Address CHEATS_ADDRESS = ADDRESS(0x7109709e, 0xcfa91a80626ff398, 0x9d68f67f5b1dd12d);
static const Address CONSOLE_ADDRESS = ADDRESS(0, 0x0000000000636f6e, 0x736f6c652e6c6f67);

// The usual deterministic deployer.
static const Address CREATE2_FACTORY = ADDRESS(0x4e59b448, 0x47b379578588920c, 0xa78fbf26c0b4956c);

// ds-test and forge-std record a failed assertion that does not revert in this slot of the cheatcodes' account.
static const Word FAILURE_FLAG = {{0, 0, 0, 0x6661696c65640000}}; // "failed"

// What each actor starts with: 2^96 wei, far more than all the ether there is.
static const Word ACTOR_BALANCE = {{0, 1ull << 32}};

// A call pays less than 2^88 wei, so that no sequence can run an actor dry, or overflow a uint96.
enum { ETHER_BITS = 88 };

// Accounts whose calls the sandbox answers itself; see Account.native.
typedef enum Native { NATIVE_NONE, NATIVE_ATTACKER, NATIVE_CHEATS, NATIVE_CONSOLE } Native;

static inline bool is_stand_in(Address address) {
    return word_equal(address, STAND_INS[0]) || word_equal(address, STAND_INS[1]);
}

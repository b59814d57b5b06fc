// Who acts in the sandbox.
#pragma once

#include "base/bytes.h"
#include "evm/word.h"

// Two ordinary users, at the addresses that Echidna and Medusa suites expect. The deployer's is a setting.
static const Address ALICE = {{0x10000}};
static const Address BOB = {{0x20000}};

// The attacker's account and the contract that it controls. They differ only in their last byte.
static const Address ATTACKER = ADDRESS(0xa77ac4e2, 0xa77ac4e2a77ac4e2, 0xa77ac4e2a77ac401);
static const Address ATTACKER_CONTRACT = ADDRESS(0xa77ac4e2, 0xa77ac4e2a77ac4e2, 0xa77ac4e2a77ac402);

// Addresses without code for the search to hand to a contract that wants a token or another partner.
static const Address STAND_INS[] = {ADDRESS(0x57a4d140, 0, 1), ADDRESS(0x57a4d140, 0, 2)};

// What each actor starts with: 2^96 wei, far more than all the ether there is.
static const Word ACTOR_BALANCE = {{0, 1ull << 32}};

// A call pays less than 2^88 wei, so that no sequence can run an actor dry, or overflow a uint96.
enum { ETHER_BITS = 88 };

// Accounts whose calls the sandbox answers itself; see Account.native.
typedef enum Native { NATIVE_NONE, NATIVE_ATTACKER, NATIVE_CHEATS, NATIVE_CONSOLE } Native;

static inline bool is_stand_in(Address address) {
    return word_equal(address, STAND_INS[0]) || word_equal(address, STAND_INS[1]);
}

static inline bool is_attacker(Address address) {
    return word_equal(address, ATTACKER) || word_equal(address, ATTACKER_CONTRACT);
}

// True if the data holds either of the attacker's addresses.
static inline bool names_attacker(Bytes data) {
    uint8_t word[WORD_SIZE], *address = word + WORD_SIZE - ADDRESS_SIZE;
    word_store(word, ATTACKER);
    // memmem() is slow to start, and most data lacks even the first byte.
    return data.size && memchr(data.data, *address, data.size) &&
           memmem(data.data, data.size, address, ADDRESS_SIZE - 1);
}

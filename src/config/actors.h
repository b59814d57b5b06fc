// The accounts that act in a run.
#pragma once

#include "base/bytes.h"
#include "evm/word.h"

enum { ACTOR_COUNT = 4 };

typedef union Actors {
    struct {
        Address deployer;
        Address alice, bob; // ordinary users
        Address attacker;
    };
    Address all[ACTOR_COUNT];
} Actors;

// The contract that the attacker controls.
static const Address ATTACKER_CONTRACT = ADDRESS(0xa77ac4e2, 0xa77ac4e2a77ac4e2, 0xa77ac4e2a77ac402);

// By its place in `all`.
const char *actor_name(size_t index);

// An audit's actors. Each has a private key: the Keccak hash of "assay." and its name.
extern const Actors KEYED_ACTORS;

// A suite's. The users are where Echidna and Medusa suites expect them, and nobody has the keys to those addresses.
Actors actors_of_suite(Address deployer);

// The key of one of KEYED_ACTORS. False for any other account.
MUST_USE bool actors_find_key(Address address, Word *key);

// True for the attacker's account, and for its contract.
static inline bool is_attacker(const Actors *actors, Address address) {
    return word_equal(address, actors->attacker) || word_equal(address, ATTACKER_CONTRACT);
}

// True unless it is the attacker or one of the ordinary users.
static inline bool is_privileged(const Actors *actors, Address address) {
    return !is_attacker(actors, address) && !word_equal(address, actors->alice) && !word_equal(address, actors->bob);
}

// True if the data holds either of the attacker's addresses.
bool names_attacker(const Actors *actors, Bytes data);

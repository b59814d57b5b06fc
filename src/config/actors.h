// The accounts that act in a run.
#pragma once

#include "base/bytes.h"
#include "base/vector.h"
#include "evm/word.h"

enum { ACTOR_COUNT = 4 };

// An account that a project's own set-up has a part for.
typedef struct Participant {
    Address address;
    Word key;        // zero if it is not known
    Word stake;      // what the set-up's calls paid in by it, or for it, in any asset
    bool is_trusted; // else it is an ordinary user
} Participant;

typedef struct Actors {
    union {
        struct {
            Address deployer;
            Address alice, bob; // ordinary users
            Address attacker;
        };
        Address all[ACTOR_COUNT];
    };
    // Some of these may also be among the four.
    struct {
        const Participant *items;
        size_t count;
    } participants;
    // Accounts without code in which the contracts keep their funds. They are part of the system, so nobody acts for
    // them.
    struct {
        const Address *items;
        size_t count;
    } custodians;
} Actors;

// The contract that the attacker controls.
static const Address ATTACKER_CONTRACT = ADDRESS(0xa77ac4e2, 0xa77ac4e2a77ac4e2, 0xa77ac4e2a77ac402);

// By its place in `all`.
const char *actor_name(size_t index);

// An audit's actors. Each has a private key: the Keccak hash of "assay." and its name.
extern const Actors KEYED_ACTORS;

// A suite's. The users are where Echidna and Medusa suites expect them, and nobody has the keys to those addresses.
Actors actors_of_suite(Address deployer);

// The key of one of KEYED_ACTORS, or of a participant. False if it is not known.
MUST_USE bool actors_find_key(const Actors *actors, Address address, Word *key);

// True for the attacker's account, and for its contract.
static inline bool is_attacker(const Actors *actors, Address address) {
    return word_equal(address, actors->attacker) || word_equal(address, ATTACKER_CONTRACT);
}

// True for an ordinary user.
static inline bool is_user(const Actors *actors, Address address) {
    FOR_EACH (participant, &actors->participants)
        if (word_equal(participant->address, address)) return !participant->is_trusted && !is_attacker(actors, address);
    return word_equal(address, actors->alice) || word_equal(address, actors->bob);
}

static inline bool is_privileged(const Actors *actors, Address address) {
    return !is_attacker(actors, address) && !is_user(actors, address);
}

// True if the data holds the address, at any offset. A small one, which could be the top of any number, must end a
// word.
bool holds_address(Bytes data, Address address);

// True if the data holds either of the attacker's addresses.
bool names_attacker(const Actors *actors, Bytes data);

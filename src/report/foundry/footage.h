// What a run of a finding's sequence shows that its calls alone do not: who was asked for a reply, what was read of
// the block, and where contracts landed. A test has to set those up for itself.
#pragma once

#include "sandbox/loan.h"

// A call that the attacker's contract or an account without code answered.
typedef struct Ask {
    Address account;
    uint32_t selector;
    bool has_only_stipend, is_delegated;
} Ask;

typedef struct BlockRead {
    uint8_t opcode;
    uint64_t age; // of the block whose hash it is
    Word value;
} BlockRead;

// A contract that another created.
typedef struct Child {
    Address address, creator;
    uint64_t nonce; // the creator's
    bool has_salt;
    Word salt;
    Bytes code; // with its arguments; only with a salt
} Child;

typedef struct Shot {
    const Call *call;
    Status status;
    Bytes output;
    int64_t gas;        // that its code started with
    Address created;    // by a deployment
    uint64_t nonce;     // its sender's, before it
    const Purse *purse; // that its loan went into; null if it got none
    bool was_funded;    // the sandbox gave its sender the ether

    VECTOR(Ask) asks; // in the order of the call's replies
    VECTOR(BlockRead) reads;
    VECTOR(Child) children;
    VECTOR(Address) sized; // accounts without code that were said to have some
    VECTOR(TokenTransfer) transfers;
} Shot;

typedef struct Footage {
    Shot *items;
    size_t count;
} Footage;

// Runs the sequence from genesis, and leaves the sandbox at its end.
Footage footage_record(Arena *arena, Sandbox *sandbox, Sequence sequence);
void footage_free(Footage *footage);

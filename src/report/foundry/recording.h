// What a run of a finding's sequence shows that its calls alone do not: who was asked for a reply, what was read of
// the block, and where contracts landed. A test has to set those up for itself.
#pragma once

#include "sandbox/attacker/loan.h"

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

typedef struct TransientSlot {
    Address account;
    Word key;
} TransientSlot;

typedef struct RecordedCall {
    const Call *call;
    Status status;
    Bytes output;
    int64_t gas;               // that its code started with
    Address created;           // by a deployment
    uint64_t nonce;            // its sender's, before it
    const LoanSlot *loan_slot; // that its loan went into; null if it got none
    bool was_funded;           // the sandbox gave its sender the ether
    bool has_effect;           // it succeeded, or its cheatcodes outlast its failure
    bool drops_prank;          // it ends with a prank in force, which the rules do not keep
    bool draws_random_values;
    bool needs_gas_limit; // some part of it ran out of gas
    bool is_flagged;      // it set Foundry's flag for a failed test
    bool fails_in_cheat;  // its last call was to one of the assertion cheatcodes, and failed

    VECTOR(Answered) asks;
    size_t reentries; // how many of the calls within it succeeded
    VECTOR(BlockRead) reads;
    VECTOR(Child) children;
    VECTOR(Address) sized; // accounts without code that were said to have some
    Transfers transfers;
    VECTOR(TransientSlot) transients; // that it leaves set
    VECTOR(Bytes) remarks;            // for each event: its argument if that is one string, else empty
} RecordedCall;

typedef struct Recording {
    RecordedCall *items;
    size_t count;
    RecordedCall check; // of a property, after them; its call is null if there is none
} Recording;

// Runs the sequence from genesis, and leaves the sandbox at its end. If the function is a property, it is then checked.
Recording recording_record(Arena *arena, Sandbox *sandbox, Sequence sequence, const Function *function);
void recording_free(Recording *recording);

// The part of a sandbox's state that lies outside the EVM. It is saved and rolled back with the rest.
#pragma once

#include "evm/block.h"
#include "evm/delta.h"
#include "subject/kind.h"

// What a sequence took for granted, beyond the actors' own calls.
typedef enum Assumption {
    ASSUME_REPLY = 1,          // an account without code answered, or refused, as the search chose
    ASSUME_BALANCE = 2,        // ether was forced into a contract
    ASSUME_PAST = 4,           // the contract was deployed at an earlier date
    ASSUME_DONATION = 8,       // a user sent ether or tokens to a contract that kept no account of them
    ASSUME_PRICE = 16,         // a trusted caller chose a number that makes the gain
    ASSUME_LOAN = 32,          // the attacker borrowed tokens
    ASSUME_MOCK = 64,          // a call changed a mock, or ran a function of the test
    ASSUME_MISDIRECTION = 128, // a user or an owner named a wrong account
} Assumption;

// What cheatcodes have asked to see from now on.
typedef enum Watched {
    WATCH_LOGS = 1,
    WATCH_SLOTS = 2,
    WATCH_ACCOUNTS = 4,
    WATCH_MAPPINGS = 8,
    WATCH_CALLS = 16,                                                // that are expected
    WATCH_FUNCTIONS = 32,                                            // that are mocked by another contract's
    WATCH_ARBITRARY = 64,                                            // storage
    WATCH_PAUSE = 128,                                               // in the metering of gas
    WATCH_CALLBACKS = 256,                                           // on storage
    WATCH_STEPS = WATCH_ACCOUNTS | WATCH_MAPPINGS | WATCH_CALLBACKS, // those that need the stepper
} Watched;

// What cheatcodes leave for later transactions. The pranks and mocks themselves are in the state (see cheat_storage.h).
typedef struct LastingCheats {
    uint64_t pranks, mocks, maps; // a hash of each list; 0 if it is empty
    unsigned watched;
    bool has_snapshots;
    bool has_lost_accesses; // see recording.c
} LastingCheats;

static inline bool lasting_cheats_equal(LastingCheats a, LastingCheats b) {
    return a.pranks == b.pranks && a.mocks == b.mocks && a.maps == b.maps && a.watched == b.watched &&
           a.has_snapshots == b.has_snapshots && a.has_lost_accesses == b.has_lost_accesses;
}

// How many assets the attacker is short of; see attacker/takings.h.
typedef struct Debts {
    uint16_t in_all, outside_trades;
    uint16_t of_own_tokens; // those that it started with
    bool are_unknown;       // a stand-in token has given an answer that its balances do not back
} Debts;

// Where a token keeps the attacker's balance.
typedef struct LoanSlot {
    Address token, account;
    Word key;
} LoanSlot;

typedef struct SequenceState {
    unsigned assumptions;
    unsigned observed; // by the calls that changed something
    Debts debts;
    int32_t nfts_taken;       // by the attacker from other holders, less those that it gave
    uint16_t failed_openings; // of the subject's deployments
    Kinds spent;              // kinds of finding that this sequence has already shown, for the oracles to keep
    bool attacker_is_named;   // by someone else's call, which makes it trusted, or makes what it gets a gift
    bool had_token_gain;
    bool has_unchecked_change; // by a call that failed, after which the rules check no property
    const LoanSlot *loan_slot; // of the token that the attacker has borrowed; null if it has not
    LastingCheats cheats;
} SequenceState;

// A state to go back to, along the present sequence only.
typedef struct Snapshot {
    size_t journal;
    SequenceState sequence_state;
    Block block;
} Snapshot;

// A state to go forward to, from the snapshot that it was saved against.
typedef struct SavedState {
    Delta delta;
    SequenceState sequence_state;
    Block block;
} SavedState;

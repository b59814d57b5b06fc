// What a sandbox knows of its latest transaction, beside the Vm's record.
#pragma once

#include "sandbox/transfer.h"
#include "subject/call.h"

// What became of one ask.
typedef struct Answered {
    Ask ask;            // its turn is counted only among the first ASK_LIMIT of a transaction; later ones have no reply
    const Call *call;   // in the transaction's tree, the one that asked
    const Reply *reply; // null if it had none
    bool could_call;    // it went to the attacker's contract itself, with more gas than a stipend
    bool has_only_stipend;
} Answered;

enum { ASK_LIMIT = 256 };

// A call of the tree, other than its root, that was made.
typedef struct MadeCall {
    const Call *call;
    uint32_t record;
} MadeCall;

// Tokens that the attacker is ahead by, with no loss of another asset to set against them.
typedef struct TokenGain {
    Transfer transfer; // that brought it
    Word amount;       // zero for no gain
} TokenGain;

// What the revert data of a failed vm.assume() is, and what that of vm.skip() starts with.
#define CHEAT_DISCARD "FOUNDRY::ASSUME"
#define CHEAT_SKIP "FOUNDRY::SKIP"

typedef struct CheatEffects {
    bool changed_sequence_state; // even if it failed
    bool is_discarded;           // by vm.assume()
    uint32_t flag_call;          // the record of the first call that set the failure flag; 0 if none did
    bool met_unknown;
    bool met_expected_revert;
    bool met_confinement; // one was refused to a model's code
    bool has_acted;       // a cheatcode ran that does more than look at its arguments
    bool is_skipped;      // by vm.skip()
    Bytes soft_failure;   // what the first assertion that only set the flag would have reverted with; else empty
} CheatEffects;

typedef struct Latest {
    const Call *call;      // as it ran, with its recipes worked out; null for a check
    const Call *under_way; // the innermost of its tree
    VECTOR(Answered) asks;
    VECTOR(MadeCall) made;
    Transfers transfers; // see ledger_transfers()
    bool has_transfers;
    TokenGain token_gain;
    CheatEffects cheats;
    bool has_failure_flag; // it succeeded, but set Foundry's flag for a failed test
    Arena arena;
} Latest;

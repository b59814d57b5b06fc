// A world in which calls run: an EVM with the subject's actors, libraries and cheatcodes. One thread uses it.
#pragma once

#include "chain/overlay.h"
#include "evm/delta.h"
#include "evm/vm.h"
#include "sandbox/cheats/cheats.h"
#include "sandbox/ledger.h"
#include "subject/actors.h"
#include "subject/call.h"

// What a sequence took for granted, beyond the actors' own calls.
typedef enum Assumption {
    ASSUME_REPLY = 1,    // an account without code answered, or refused, as the search chose
    ASSUME_BALANCE = 2,  // ether was forced into a contract
    ASSUME_PAST = 4,     // the contract was deployed at an earlier date
    ASSUME_DONATION = 8, // a user sent ether or tokens to a contract that kept no account of them
    ASSUME_PRICE = 16,   // a trusted caller chose a number that makes the gain
    ASSUME_LOAN = 32,    // the attacker borrowed tokens
} Assumption;

// The part of a state that lies outside the EVM.
typedef struct SequenceState {
    unsigned assumptions;
    unsigned observed; // by the calls that changed something
    Debts debts;
    uint16_t failed_openings; // of the subject's deployments
    unsigned spent;           // kinds of finding that this sequence has already shown, for the oracles to keep
    bool attacker_is_named;   // by someone else's call, which makes it trusted, or makes what it gets a gift
    bool had_token_gain;
    bool has_unchecked_change;        // by a call that failed, after which the rules check no property
    const struct LoanSlot *loan_slot; // of the token that the attacker has borrowed; null if it has not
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

// A function at an address.
typedef struct Target {
    Address address;
    const Function *function;
} Target;

typedef VECTOR(Target) Targets;

typedef struct Instance {
    Address address;
    const Contract *contract; // null if its code is not the project's
    const char *name;
    Bytes code;  // as it was deployed, for the first instance of a contract; else empty
    bool is_met; // on the forked chain, though it is none of the project's residents
} Instance;

// A call that led to genesis, with what a test outside assay needs to repeat it.
typedef struct SetUpCall {
    Call call; // a deployment has the address that it got; bare code has no function
    Block block_before, block_after;
    uint64_t nonce;                      // its sender's, before it
    Word sender_balance, target_balance; // likewise
} SetUpCall;

// How a call ended. The rest of what it did is in the Vm's record.
typedef struct Outcome {
    Status status;
    Bytes output;
    int64_t gas_used;
    bool changed_state;
    uint32_t replies_used;
} Outcome;

// What kept calls, and checks of properties, from showing anything.
typedef struct Gaps {
    uint64_t dropped_calls;  // lacked some state of the forked chain
    uint64_t too_costly;     // calls and checks that were abandoned as that
    bool has_cut_checks;     // the search was stopped while they ran
    bool has_checked_a_call; // every property got to its end, after some call
} Gaps;

// How far a property or a test has been tried.
typedef struct Trials {
    uint64_t verdicts;            // checks that ran to their end
    uint64_t dropped, too_costly; // checks that did not
    bool is_skipped;              // by vm.skip()
} Trials;

// Values that a suite wants tried for each parameter of this name.
typedef struct Fixture {
    const char *name;
    const AbiValue *items;
    size_t count;
} Fixture;

enum { MARKET_POOL_LIMIT = 16 };

// The most gas that a call gets, whatever the settings allow, and the most that cheatcodes may give back to it.
#define GAS_CEILING (INT64_C(1) << 32)

typedef struct Sandbox {
    const Subject *subject;
    Vm *vm;
    SequenceState sequence_state;
    Snapshot genesis; // before any sequence
    bool is_set_up;

    Overlay overlay; // its chain is null without a fork
    Gaps gaps;
    Trials *trials; // by function id

    // These grow as calls create contracts, and never shrink: in some states, one may not be there.
    VECTOR(Instance) instances;
    size_t set_up_instances; // the first so many
    Targets targets, properties, objectives;
    VECTOR(Address) harnesses;
    VECTOR(Address) tokens, pools; // among the targets, outside a suite
    Map loan_slots;                // for loan.h
    Target closing;                // Foundry's afterInvariant; its function is null if there is none
    Map offered;                   // the instances, and the contracts whose functions are targets at each address

    Map allowed;     // for rule_check.h: the set-up's targets, and the addresses of its contracts
    bool *is_barred; // by function id: it is no target in a contract that a sequence creates
    VECTOR(Fixture) fixtures;

    VECTOR(SetUpCall) set_up;

    VECTOR(Address) senders;
    bool takes_any_sender; // besides those
    VECTOR(Address) excluded_senders;
    bool adopts_new_contracts; // as targets

    // The call under way.
    const Call *call;
    uint32_t replies_used;
    Cheats cheats;
    bool has_failure_flag; // the latest transaction succeeded, but set Foundry's flag for a failed test
    TokenGain token_gain;  // that the latest call brought

    Arena arena;
} Sandbox;

// Sets up the world as it is before any sequence. For a Foundry suite this runs setUp(), which may fail.
MUST_USE Sandbox *sandbox_new(const Subject *subject, Error *error);
// The same, adding what the set-up runs to the coverage. The flag interrupts long calls, from the set-up on. Either may
// be null.
struct Coverage;
MUST_USE Sandbox *sandbox_new_covering(const Subject *subject, struct Coverage *coverage, const atomic_bool *stop,
                                       Error *error);

void sandbox_free(Sandbox *sandbox);

// Runs one call as a transaction. Its delays stay in effect even if it fails. The output lasts until the next call.
Outcome sandbox_run(Sandbox *sandbox, const Call *call);

// Calls a contract as the sender of properties, and undoes whatever that changed.
Result sandbox_ask(Sandbox *sandbox, Address target, Bytes data);

ALWAYS_INLINE Snapshot sandbox_snapshot(const Sandbox *sandbox) {
    return (Snapshot){state_snapshot(&sandbox->vm->state), sandbox->sequence_state, sandbox->vm->block};
}

static inline void sandbox_rollback(Sandbox *sandbox, const Snapshot *snapshot) {
    state_rollback(&sandbox->vm->state, snapshot->journal);
    sandbox->sequence_state = snapshot->sequence_state;
    sandbox->vm->block = snapshot->block;
}

// Goes back to genesis, and takes the chance to free clutter: Account and Slot pointers may become invalid.
void sandbox_reset(Sandbox *sandbox);

// The present state, against an earlier snapshot. It belongs to this sandbox; free its delta when done.
SavedState sandbox_save(Sandbox *sandbox, const Snapshot *since);
void sandbox_restore(Sandbox *sandbox, const SavedState *saved);

// The project's contract that this deployed code belongs to, or null.
const Contract *sandbox_contract_of(Sandbox *sandbox, const Code *code);

// True if the contract came from one of the attacker's own calls, as from a factory.
bool sandbox_attacker_created(Sandbox *sandbox, Address contract);
void sandbox_deed_to_attacker(Sandbox *sandbox, Address contract);

static inline bool sandbox_has_sender(const Sandbox *sandbox, Address address) {
    FOR_EACH (sender, &sandbox->senders)
        if (word_equal(*sender, address)) return true;
    return false;
}

static inline Account *sandbox_account(Sandbox *sandbox, Address address) {
    return state_account(&sandbox->vm->state, address);
}

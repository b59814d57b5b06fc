// A world in which calls run: an EVM with the subject's actors, libraries and cheatcodes. One thread uses it.
// setup/genesis.h makes one, run.h runs a call in it, and probe.h asks it a question.
#pragma once

#include "chain/overlay.h"
#include "sandbox/accounts.h"
#include "sandbox/catalog.h"
#include "sandbox/latest.h"
#include "sandbox/sequence_state.h"

// A call that led to genesis, with what a test outside assay needs to repeat it.
typedef struct SetUpCall {
    Call call; // a deployment has the address that it got; bare code has no function
    Block block_before, block_after;
    uint64_t nonce;                      // its sender's, before it
    Word sender_balance, target_balance; // likewise
} SetUpCall;

// Tokens that an actor was given after a set-up, by adding to a slot.
typedef struct Grant {
    Address account;
    Word key, amount;
} Grant;

// The state before any sequence, and how it came about.
typedef struct Genesis {
    bool is_reached;
    Snapshot snapshot;
    VECTOR(SetUpCall) calls;
    VECTOR(Grant) grants;
    size_t instance_count; // the catalog's first so many
} Genesis;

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

typedef struct Cheats {
    bool has_read_artifact; // in any transaction so far
    const char *unknown;    // a sentence on the latest cheatcode that assay lacked or refused; safe to print
    struct CheatState *state;
} Cheats;

// Where a probe keeps what it has put aside.
typedef struct Aside {
    Record record;
    Latest *latest;
} Aside;

// The most gas that a call gets, whatever the settings allow, and the most that cheatcodes may give back to it.
#define GAS_CEILING (INT64_C(1) << 32)

typedef struct Sandbox {
    const Subject *subject;
    const Actors *actors; // its rules'
    Vm *vm;
    Overlay overlay; // its chain is null until there is a fork
    SequenceState sequence_state;

    Genesis genesis;
    Catalog catalog;
    Senders senders;
    Latest *latest;
    Cheats cheats;

    Gaps gaps;
    Trials *trials;       // by function id
    VECTOR(Aside) asides; // by how many probes are open
    size_t open_probes;
    Map patched; // the contract of each code that the subject's patches have made, by its hash
    Arena patching;
    Map loan_slots; // for attacker/loan.h
    Map forwarded;  // for attacker/mocks.h
    Arena arena;
} Sandbox;

ALWAYS_INLINE Snapshot sandbox_snapshot(const Sandbox *sandbox) {
    return (Snapshot){state_snapshot(&sandbox->vm->state), sandbox->sequence_state, sandbox->vm->block};
}

static inline void sandbox_rollback(Sandbox *sandbox, const Snapshot *snapshot) {
    state_rollback(&sandbox->vm->state, snapshot->journal);
    sandbox->sequence_state = snapshot->sequence_state;
    vm_set_block(sandbox->vm, &snapshot->block);
}

// Goes back to genesis, and takes the chance to free clutter: Account and Slot pointers may become invalid.
void sandbox_reset(Sandbox *sandbox);

// The present state, against an earlier snapshot. It belongs to this sandbox; free its delta when done.
SavedState sandbox_save(Sandbox *sandbox, const Snapshot *since);
void sandbox_restore(Sandbox *sandbox, const SavedState *saved);

// The project's contract that this deployed code belongs to, or null.
const Contract *sandbox_contract_of(Sandbox *sandbox, const Code *code);

// A CodeRewriter, for a subject with patches. Its context is the sandbox.
Bytes sandbox_patch(void *context, Bytes code);

// True if the contract came from one of the attacker's own calls, as from a factory.
bool sandbox_attacker_created(Sandbox *sandbox, Address contract);
void sandbox_deed_to_attacker(Sandbox *sandbox, Address contract);

static inline Account *sandbox_account(Sandbox *sandbox, Address address) {
    return state_account(&sandbox->vm->state, address);
}

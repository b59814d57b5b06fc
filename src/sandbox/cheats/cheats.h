// The cheatcodes that test suites call at a fixed address. See cheat.h for how one is written.
#pragma once

#include "abi/interface.h"
#include "abi/value.h"
#include "evm/vm.h"

typedef struct Sandbox Sandbox;

static const Address CHEATS_ADDRESS = ADDRESS(0x7109709e, 0xcfa91a80626ff398, 0x9d68f67f5b1dd12d);
static const Address CONSOLE_ADDRESS = ADDRESS(0, 0x0000000000636f6e, 0x736f6c652e6c6f67);

// ds-test and forge-std record a failed assertion that does not revert in this slot of the cheatcodes' account.
static const Word FAILURE_FLAG = {{0, 0, 0, 0x6661696c65640000}}; // "failed"

// What cheatcodes leave for later transactions. The pranks and mocks themselves are in the state (see cheat_storage.h).
typedef struct LastingCheats {
    uint64_t pranks, mocks; // a hash of each list; 0 if it is empty
    bool records_logs, has_snapshots, is_paused;
    bool records_accesses, has_lost_accesses; // see recording.c
} LastingCheats;

static inline bool lasting_cheats_equal(LastingCheats a, LastingCheats b) {
    return a.pranks == b.pranks && a.mocks == b.mocks && a.records_logs == b.records_logs &&
           a.has_snapshots == b.has_snapshots && a.is_paused == b.is_paused &&
           a.records_accesses == b.records_accesses && a.has_lost_accesses == b.has_lost_accesses;
}

typedef struct Cheats {
    // Of the latest transaction.
    bool changed_sequence_state; // even if it failed
    bool is_discarded;           // by vm.assume()
    uint32_t flag_call;          // the record of the first call that set the failure flag; 0 if none did
    bool met_unknown;
    bool has_acted;     // a cheatcode ran that does more than look at its arguments
    bool is_skipped;    // by vm.skip()
    Bytes soft_failure; // what the first assertion that only set the flag would have reverted with; else empty

    bool has_read_artifact; // in any transaction so far
    const char *unknown;    // the latest cheatcode called that assay lacks: its signature, or else its selector
    struct CheatState *state;
} Cheats;

void cheats_init(Cheats *cheats);
void cheats_free(Cheats *cheats);

// These surround every transaction that may call a cheatcode. The second may write to the state and the sequence state.
void cheats_begin_transaction(Sandbox *sandbox);
void cheats_end_transaction(Sandbox *sandbox);

// Carries out the cheatcode that the frame calls.
Status cheats_answer(Sandbox *sandbox, Frame *frame);

// True if a prank is in force. Only some tools let one outlast its transaction.
bool cheats_has_prank(const Sandbox *sandbox);

// The cheatcode with this selector, or null. One that assay lacks has no outputs.
const AbiFunction *cheats_function(Sandbox *sandbox, uint32_t selector);

// The name that vm.label() last gave the address, safe to print; or null. It lasts until the next call.
const char *cheats_label(const Sandbox *sandbox, Address address);

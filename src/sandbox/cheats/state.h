// What the cheatcodes of one sandbox remember, and how each kind takes part in calls and transactions.
#pragma once

#include "evm/transaction.h"
#include "sandbox/sandbox.h"

// Without padding, since its bytes are kept in the state.
typedef struct Prank {
    Address pranker, sender, origin;
    uint16_t depth; // of the calls that it applies to
    bool lasts;     // until stopPrank(), instead of for one call
    bool sets_origin, delegates, broadcasts, is_used, unused;
} Prank;

// What to put back when the call at this depth ends.
typedef struct PrankedCall {
    Address origin;
    uint32_t depth;
    Account *payer; // gets its ether again if the call fails; may be null
} PrankedCall;

typedef struct Pranks {
    VECTOR(Prank) list; // one at most for each depth
    VECTOR(PrankedCall) calls;
    Prank spent;       // the latest that was for one call
    uint32_t spent_on; // that call's record
    uint64_t hash;     // of the list between transactions, as in LastingCheats
} Pranks;

typedef struct Mocks {
    VECTOR(uint8_t) list; // laid out by mocks.c
    uint64_t hash;
    bool changed; // in this transaction
} Mocks;

typedef struct ListedWrite {
    struct MapWrite *write, *replaced;
} ListedWrite;

// See maps.h.
typedef struct CheatMaps {
    VECTOR(ListedWrite) writes;
    Map latest;    // write of each key
    size_t size;   // of all the writes, in bytes
    uint64_t hash; // likewise, as in LastingCheats
} CheatMaps;

typedef struct RevertPattern {
    bool has_reason, is_partial, has_reverter, is_of_cheatcode;
    Bytes reason;
    Address reverter;
} RevertPattern;

typedef struct ExpectedRevert {
    uint32_t depth;  // of the call that must revert; 0 if none must
    uint32_t record; // of the cheatcode's own call
    uint64_t count;  // of calls still to come; 0 if the next must not revert
    bool is_repeated, has_seen_call;
    RevertPattern pattern;
    const Account *reverted; // the first that did, or where it is repeated, the latest
} ExpectedRevert;

// vm.assumeNoRevert(), with the reverts that it is about; none for all.
typedef struct AssumedSuccess {
    uint32_t depth; // 0 if none is assumed
    const Account *reverted;
    RevertPattern *items;
    size_t count;
} AssumedSuccess;

typedef struct ExpectedEmit {
    uint32_t depth;
    uint64_t count, seen;
    bool checks_topic[4], checks_data, checks_emitter, is_anonymous;
    bool has_model, has_latest, has_several_emitters;
    Address emitter, latest_emitter;
    Address counted_emitter; // of the first that was seen
    Log model, latest;       // the second is the latest that was not like it
} ExpectedEmit;

typedef struct ExpectedCreation {
    uint8_t opcode;
    Address creator;
    Bytes code;
} ExpectedCreation;

typedef struct SafeRange {
    uint32_t depth;
    uint64_t start, end;
} SafeRange;

typedef struct RecordedStep {
    const Account *account;
    uint32_t depth;
    uint8_t opcode;
    bool ran_out;      // of gas
    const Word *items; // its operands, with the top of the stack last
    size_t count;
    Bytes memory;
} RecordedStep;

// Without padding.
typedef struct RandomStream {
    Word seed;
    uint64_t position; // in bytes
    uint64_t is_fixed; // by vm.setSeed()
} RandomStream;

typedef struct PendingAccess {
    const Slot *slot; // null for none
    Word old;
    uint32_t record;
    bool is_write;
} PendingAccess;

typedef struct PausedFrame {
    bool is_paused;
    int64_t gas, limit; // what it has, and what it was given, as far as it can tell
} PausedFrame;

typedef struct GasSection {
    const char *group, *name; // the name is null unless one is being measured
    int64_t gas;
} GasSection;

typedef struct IsolatedCall {
    bool is_under_way;
    Transaction transaction;
    // What was in force outside it.
    int64_t refund;
    Word base_fee, gas_price;
} IsolatedCall;

typedef struct WarmSlot {
    Slot *slot;
    Word word; // its original value, or if it is transient, its present one
} WarmSlot;

// What the transaction had warmed when its latest isolated call began.
typedef struct Warmth {
    VECTOR(WarmSlot) slots;
    VECTOR(Account *) accounts;
    size_t slots_read, accounts_read, changes_read; // of the record's and the journal's
} Warmth;

typedef struct RecordedAccess {
    const Slot *slot;
    bool is_write;
} RecordedAccess;

typedef struct Survival Survival;
typedef void Redo(Sandbox *sandbox, const Survival *survival);

struct Survival {
    uint32_t record;    // of the cheatcode's call
    uint32_t undone_by; // the record of the latest call around it that failed; 0 if none has
    Redo *redo;
    Account *account; // if it changed one
    Word number;
    const void *details;
};

typedef struct Label {
    Address address;
    Text given, printable;
} Label;

typedef struct KnownKey {
    Word key;
    Address address;
} KnownKey;

// The latest JSON or TOML that was read.
typedef struct ParsedText {
    Text text;
    int notation;
    json_t *tree;
} ParsedText;

typedef struct CheatState {
    Map by_selector;
    unsigned programs_in_set_up;
    bool knows_lacking; // the cheatcodes that assay lacks are in the map too
    Arena arena;
    AbiLeaves leaves;
    Text scratch;
    Error fault; // this and the next two are for data/data.h
    json_t *held;
    ParsedText parsed;

    Pranks pranks;
    Mocks mocks;
    CheatMaps maps;
    VECTOR(Label) labels;
    Map labels_by_address;
    VECTOR(Code *) replaced_codes; // that a snapshot may put back
    Map places_put_back;

    KnownKey known_keys[256];

    // Of the transaction.
    ExpectedRevert revert;
    AssumedSuccess assumed;
    VECTOR(ExpectedEmit) emits;
    VECTOR(ExpectedCreation) creations;
    VECTOR(SafeRange) safe_ranges;
    VECTOR(RecordedStep) steps;
    bool records_steps, intercepts_creation, is_calling_back;
    PendingAccess pending;
    bool has_returned_accesses; // since the latest vm.startStateDiffRecording()
    bool has_stream;
    RandomStream stream;
    GasSection section;
    IsolatedCall isolated;
    Warmth warmth;
    VECTOR(RecordedAccess) accesses;
    size_t first_log;                                // that vm.getRecordedLogs() has yet to give
    bool drops_earlier_logs, drops_earlier_accesses; // those of earlier transactions
    bool gave_accesses;                              // since the latest vm.record()
    VECTOR(Survival) survivals;
    LastingCheats sequence_state_before;
    bool changed_block;
    Block block_before;
    uint32_t deployment;        // the record of the latest vm.deployCode(), which counts as a call; 0 if none
    VECTOR(PausedFrame) paused; // by depth
    int64_t credit_used;        // of the gas that metering.c gives away
} CheatState;

// For hooks.c. A call's depth is that of its frame. Unless they say so, they see no call to a cheatcode or the console.

// False if it refuses the call, and has given its result.
bool pranks_before_call(Sandbox *sandbox, Message *message, uint32_t depth, Result *result);
void pranks_after_call(Sandbox *sandbox, const Message *message, const Result *result, uint32_t depth);
// Who is broadcasting, or null.
const Address *pranks_broadcaster(CheatState *state);

void overrides_before_call(Sandbox *sandbox, Message *message);
void mocks_redirect(Sandbox *sandbox, Message *message);
bool mocks_answer(Sandbox *sandbox, const Message *message, Result *result);

// Each is true if it has settled what the call's result means.
bool reverts_after_call(Sandbox *sandbox, const Frame *frame, bool is_to_tooling, Result *result);
bool assumption_after_call(Sandbox *sandbox, const Frame *frame, Result *result);

void expected_calls_count(Sandbox *sandbox, const Message *message);
void expected_creations_note(CheatState *state, const Message *message, const Account *created);

// Each gives what is wrong, or null.
const char *expected_calls_fault(Sandbox *sandbox);
const char *emits_see(CheatState *state, const Log *log, Address emitter);
const char *emits_fault_of_call(CheatState *state, uint32_t depth);
const char *emits_fault_at_end(const CheatState *state);
const char *safe_memory_fault(CheatState *state, const Frame *frame, const Step *step);

void accesses_before_call(Sandbox *sandbox, const Message *message);
void accesses_after_call(Sandbox *sandbox, const Frame *frame, const Result *result);
void accesses_see(Sandbox *sandbox, const Frame *frame, const Step *step);
void mappings_see(Sandbox *sandbox, const Frame *frame, const Step *step);
void steps_see(Sandbox *sandbox, const Frame *frame, const Step *step);
Status callbacks_see(Sandbox *sandbox, Frame *frame, const Step *step);
void steps_after_call(CheatState *state, const Frame *frame, const Result *result);
void arbitrary_storage_fill(Sandbox *sandbox, Slot *slot);

// These two see only the calls that the transaction's own frame makes.
void isolation_before_call(Sandbox *sandbox, Message *message);
void isolation_after_call(Sandbox *sandbox, const Frame *frame, Result *result);

void metering_before_call(Sandbox *sandbox, Message *message);
void metering_after_call(Sandbox *sandbox, Result *result);
void survivals_after_call(Sandbox *sandbox, bool had_failed, const Result *result);

// Before and after a transaction.
void isolation_begin_transaction(Sandbox *sandbox);
void recording_resume(Sandbox *sandbox);
void recording_keep(Sandbox *sandbox);
void accesses_end_transaction(Sandbox *sandbox);
void random_keep(Sandbox *sandbox);
void survivals_settle(Sandbox *sandbox);

// Each pair brings its list in line with the sequence state, and the sequence state in line with the list.
void pranks_recall(Sandbox *sandbox);
void pranks_keep(Sandbox *sandbox);
void mocks_recall(Sandbox *sandbox);
void mocks_keep(Sandbox *sandbox);
void maps_recall(Sandbox *sandbox);
void maps_keep(Sandbox *sandbox);

void maps_free(CheatMaps *maps);

// Notes what the transaction has overwritten so far, for vm.revertToState().
void snapshots_catch_up(Sandbox *sandbox);

// Undoes the taking and deleting of snapshots in the transaction that has just ended.
void snapshots_forget(Sandbox *sandbox);

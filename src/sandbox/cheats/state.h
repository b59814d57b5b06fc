// What the cheatcodes of one sandbox remember, and how each kind takes part in calls and transactions.
#pragma once

#include "sandbox/sandbox.h"

// Without padding, since its bytes are kept in the state.
typedef struct Prank {
    Address pranker, sender, origin;
    uint32_t depth; // of the calls that it applies to
    bool lasts;     // until stopPrank(), instead of for one call
    bool sets_origin, delegates, is_used;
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
    uint64_t hash; // of the list between transactions, as in LastingCheats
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

typedef struct ExpectedRevert {
    uint32_t depth; // of the call that must revert; 0 if none must
    uint64_t count; // of calls still to come; 0 if the next must not revert
    bool has_reason, is_partial, has_reverter;
    bool only_discards; // vm.assumeNoRevert()
    Bytes reason;
    Address reverter;
    const Account *reverted; // the first that did
} ExpectedRevert;

typedef struct ExpectedEmit {
    uint32_t depth;
    size_t model; // the index of the log that shows what is expected, or of the first that may
    uint64_t count;
    bool checks_topic[4], checks_data, checks_emitter;
    Address emitter;
} ExpectedEmit;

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

typedef struct CheatState {
    Map by_selector;
    bool knows_lacking; // the cheatcodes that assay lacks are in the map too
    Arena arena;
    AbiLeaves leaves;
    Text scratch;

    Pranks pranks;
    Mocks mocks;
    CheatMaps maps;
    VECTOR(Label) labels;
    Map labels_by_address;
    VECTOR(Code *) replaced_codes; // that a snapshot may put back
    Map places_put_back;
    VECTOR(struct Chain *) forks; // by id

    KnownKey known_keys[256];

    // Of the transaction.
    ExpectedRevert revert;
    VECTOR(ExpectedEmit) emits;
    VECTOR(RecordedAccess) accesses;
    size_t first_log;                                // that vm.getRecordedLogs() has yet to give
    bool drops_earlier_logs, drops_earlier_accesses; // those of earlier transactions
    bool gave_accesses;                              // since the latest vm.record()
    VECTOR(Survival) survivals;
    LastingCheats sequence_state_before;
    bool changed_block;
    Block block_before;
    uint32_t deployment; // the record of the latest vm.deployCode(), which counts as a call; 0 if none
    struct {
        uint32_t first_record; // of the calls that began while metering was paused
        int64_t gas;           // of the innermost frame that began before
    } pause;
    int64_t gas_given_back; // in this transaction
    struct {
        size_t slots, accounts;
    } cooled; // of the record's, by isolation
} CheatState;

// A call's depth is that of its frame. Calls to the cheatcodes and the console are not shown to these.
void pranks_before_call(Sandbox *sandbox, Message *message, uint32_t depth);
void pranks_after_call(Sandbox *sandbox, const Message *message, const Result *result, uint32_t depth);
bool mocks_answer(Sandbox *sandbox, const Message *message, Result *result);
void reverts_after_call(Sandbox *sandbox, const Message *message, Result *result);
void emits_after_call(Sandbox *sandbox, const Message *message, Result *result);
void metering_after_call(Sandbox *sandbox, const Result *result);
void survivals_after_call(Sandbox *sandbox, bool had_failed, const Result *result);

// Before and after a transaction.
void recording_resume(Sandbox *sandbox);
void recording_keep(Sandbox *sandbox);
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

// isolation.c: these surround each call that the transaction's own frame makes.
void isolation_before_call(Sandbox *sandbox, Message *message);
void isolation_after_call(Sandbox *sandbox, const Frame *frame);

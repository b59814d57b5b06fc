// The EVM: a state, a block, and calls that run against them. One thread uses a Vm at a time.
//
// Code runs on one of two tiers, generated from the same opcode definitions. The fast tier (fast/) translates it and
// gives feedback to the search. The stepper (stepper.h) runs one instruction at a time and shows each to an observer;
// it also runs creation code, which seldom runs twice.
#pragma once

#include <stdatomic.h>

#include "evm/block.h"
#include "evm/fast/feedback.h"
#include "evm/fork.h"
#include "evm/frame.h"
#include "evm/keccak.h"
#include "evm/view_table.h"

enum {
    DEPTH_LIMIT = 1024,
    CODE_SIZE_LIMIT = 24576,
    GAS_STIPEND = 2300, // that a call with ether gets on top
    WRAP_LIMIT = 32,
    DEFAULT_MEMORY_LIMIT = 128 << 20, // no transaction under mainnet's gas limit gets there
    DEFAULT_PRICE_LIMIT = 1 << 24,    // nor there
    BEATS_PER_POLL = 1024,
    BEATS_PER_TOIL = 8,
    BEATS_PER_HASH = 16,
};

// A call, creation or self-destruct, in the order they began.
typedef struct CallRecord {
    uint8_t opcode;
    bool undone;         // it failed, or a call around it did
    bool is_within_view; // a static frame made it, so the fast tier may leave it out (views.h)
    uint16_t depth;
    Status status;
    uint32_t selector, output_selector; // the first four bytes of each, or 0
    uint32_t output_size;
    uint32_t output_tail;          // the last four
    uint32_t parent;               // the record of the frame that made it; its own index at the top
    uint32_t pc;                   // in the parent's code
    uint32_t way;                  // the parent's last_branch, which tells apart the callers of a function that calls
    uint32_t halt_pc, last_branch; // how its own code ended; see Frame
    Account *sender, *recipient, *code_account;
    const Code *code; // null for a creation and a self-destruct
    Word value;
    int64_t gas, gas_left;
    int32_t refund; // that it earned
} CallRecord;

typedef struct Log {
    uint32_t call, pc; // the record of the frame that emitted it, which tells if it was undone
    uint32_t way;      // as a call's; only for an event with one topic
    uint32_t topic_count;
    Word topics[4]; // only the first `topic_count` are set
    Bytes data;
} Log;

typedef struct SlotAccess {
    Slot *slot;
    uint32_t site;
    uint32_t writer; // the slot's, at that moment; 0 if the access was a write
} SlotAccess;

// What a transaction read besides storage.
typedef enum Observed {
    OBSERVED_TIMESTAMP = 1,
    OBSERVED_NUMBER = 2,
    OBSERVED_BLOCK = 4, // any other value of the block
    OBSERVED_BALANCE = 8,
    OBSERVED_ORIGIN = 16,
    OBSERVED_FLEETING = 32, // what lasts no longer than a transaction, such as its gas or transient storage
    OBSERVED_ANY_BLOCK_VALUE = OBSERVED_TIMESTAMP | OBSERVED_NUMBER | OBSERVED_BLOCK,
} Observed;

// What the current transaction did, on either tier. It lasts until the next one begins.
typedef struct Record {
    VECTOR(CallRecord) calls;
    VECTOR(Log) logs;
    VECTOR(SlotAccess) slots;   // each time that one was cold, even in a call that failed
    VECTOR(Account *) accounts; // likewise
    unsigned observed;
    bool has_self_destruct, has_creation, has_failure; // else none of the calls is one
    struct {
        uint32_t items[WRAP_LIMIT];
        size_t count;
    } wraps; // sites where a number wrapped or was cut short; only with `notes_wraps`, and only on the fast tier
    size_t first_change; // where its writes start in the journal
    Arena arena;
} Record;

void record_note_wrap(Record *record, uint32_t site);
void record_free(Record *record);

typedef struct HashList {
    const Word *items;
    size_t count;
} HashList;

typedef struct Vm Vm;

// How the EVM's user takes part in calls. Any of these may be null, and may be changed at any time.
typedef struct Hooks {
    // Runs in place of code for a native account and, if `answers_for_absent` is set, for one without code.
    // It may set the frame's output, charge its gas, and make calls.
    Status (*answer)(void *context, Frame *frame);
    bool answers_for_absent;

    // The size that EXTCODESIZE gives for an account without code.
    uint64_t (*absent_code_size)(void *context, const Account *account);

    // Sees each call before it starts, and may change it. Returns true if it gave the result itself.
    bool (*before_call)(void *context, Message *message, Result *result);
    // Sees each result, and may change it. The writes of a failed call are already undone, and those of a call
    // that it turns into a failure will be. The frame is still whole, at the Vm's depth.
    void (*after_call)(void *context, const Message *message, Result *result);

    uint32_t deepest_call; // the depth down to which those two see; at 0, only the transaction's own call

    // Sees each SLOAD and SSTORE before it happens, and may write the slot.
    void (*storage_accessed)(void *context, Slot *slot, bool is_write);
    // These see each log, and on the stepper, each instruction before it runs, with its operands. Unless they return
    // STATUS_RUNNING, that ends the frame.
    Status (*logged)(void *context, Frame *frame, const Log *log);
    Status (*before_step)(void *context, Frame *frame, const Step *step);

    // May give the hash of one of the last 256 blocks. Otherwise, it follows from the block's randomness.
    bool (*block_hash)(void *context, Word number, Word *hash);

    void *context;
} Hooks;

// Watches the stepper. `enter` and `leave` surround every call, even one without code; `step` follows every
// instruction, including the one that ends its frame. Any of them may be null.
typedef struct Observer Observer;
struct Observer {
    void (*enter)(Observer *observer, const Frame *frame);
    void (*step)(Observer *observer, const Frame *frame, const Step *step);
    void (*leave)(Observer *observer, const Frame *frame, const Result *result);
};

// What bounds a transaction besides its gas. Only a long one is polled: once in many beats, which are jumps and calls,
// and before each large piece of work. If it is past a limit then, it is abandoned: all its open frames fail.
typedef struct Governor {
    size_t growth_limit;     // in bytes: the journal, the record, and what lookups have added to the state
    uint64_t price_limit;    // of one call to a precompile, which nothing can interrupt
    const atomic_bool *stop; // interrupts; may be null
    uint64_t grace;          // `stop` goes unheeded until `toil` gets here
    uint64_t toil_limit;     // interrupts once `toil` gets here

    uint64_t toil; // all that polls have counted; a unit takes about as long as the cheapest call
    uint64_t interruptions;
    int32_t beats_left;
    Status verdict; // on the current transaction; STATUS_RUNNING unless it is abandoned
} Governor;

struct Vm {
    State state;
    Block block;
    Hooks hooks;
    size_t memory_limit;        // of a transaction's logs and its frames' far memory; past it, a frame runs out of gas
    size_t code_limit;          // as CODE_SIZE_LIMIT is on mainnet (EIP-170 and EIP-3860); 0 for none
    bool spares_deployments;    // a transaction's own creation is not held to the code limit
    const Account *free_callee; // a call to it costs no gas; may be null
    bool notes_wraps;           // set before any code runs
    bool records_views;         // no static call is skipped, so that a call has one index in the record on both tiers
    bool stepping;              // run everything on the stepper
    Observer *observer;         // optional; it is shown instructions only while stepping
    struct {
        Status (*run)(void *context, Frame *frame); // in place of foreign code; whoever makes such code sets this
        void *context;
    } foreign;
    Governor governor;
    Feedback feedback;

    // The current transaction.
    uint64_t transaction; // counts from 1
    Address origin;
    HashList blob_hashes;
    int64_t refund;
    int64_t shown_gas; // what GAS gives, if it is not 0
    Record record;
    uint32_t depth;     // frames in use
    size_t memory_used; // towards `memory_limit`

    uint64_t transaction_count; // with those that ran in the midst of others
    Fork fork;                  // may change at any time; a frame keeps the opcodes that it began with
    struct CodeCache *cache;
    Views views;
    KeccakMemo memo;
    Frame frames[DEPTH_LIMIT + 2];
};

// Calls nest on the C stack: give a thread that runs a Vm this much of it. The usual 8 MiB is enough, except under
// AddressSanitizer. Pages that are never reached cost nothing.
enum { VM_THREAD_STACK_SIZE = 64 << 20 };

Vm *vm_new(Fork fork);
void vm_free(Vm *vm);

// The one way to replace the whole block, since that may change which accounts are visible.
ALWAYS_INLINE void vm_set_block(Vm *vm, const Block *block) {
    if (UNLIKELY(block->view != vm->block.view)) state_change_view(&vm->state);
    vm->block = *block;
}

// What GAS gives.
ALWAYS_INLINE uint64_t vm_shown_gas(const Vm *vm, const Frame *frame) {
    return (uint64_t)(vm->shown_gas ?: frame->gas);
}

// Where to write the next call or creation.
ALWAYS_INLINE Message *vm_next_message(Vm *vm) {
    return &vm->frames[vm->depth].message;
}

// Runs that message inside the current transaction (see transaction.h). If it fails, it leaves no writes.
// It is defined in call.c, above both tiers, since it runs them. It is declared here, below them, since their CALL and
// CREATE run it in turn: the EVM is recursive.
void vm_call(Vm *vm, Result *result);

// Abandons the current transaction, for want of state, or for a reason that status_is_abandoned() knows.
void vm_abandon(Vm *vm, Status reason);

// Counts the toil, and checks the governor's limits. False if the transaction is abandoned: the frame must then fail.
bool vm_poll(Vm *vm, uint64_t toil);

// The same, now and then.
ALWAYS_INLINE bool vm_beat(Vm *vm) {
    return LIKELY(--vm->governor.beats_left >= 0) || vm_poll(vm, BEATS_PER_POLL / BEATS_PER_TOIL);
}

// True if vm_tidy() has work to do.
bool vm_is_untidy(const Vm *vm);

// Frees what earlier transactions left behind, if there is much. Only between transactions, with an empty journal.
// Account and Slot pointers become invalid if `state.collections` changes.
void vm_tidy(Vm *vm);
// For a Vm that will not run for a while: frees its translations, if they are many. Only between transactions.
void vm_rest(Vm *vm);

// Whether SELFDESTRUCT removes the contract. Since EIP-6780, only if it was made in this transaction.
static inline bool vm_destroys(const Vm *vm, const Account *account) {
    return vm->fork < FORK_CANCUN || account->created_in == vm->transaction;
}

// False for the accounts that are warm from the start.
bool vm_charges_for(const Vm *vm, const Account *account);

// Marks the account as accessed in this transaction. True if it was cold, and that costs gas.
ALWAYS_INLINE bool vm_warm_account(Vm *vm, Account *account) {
    if (account->warm_in == vm->transaction) return false;
    account->warm_in = vm->transaction;
    *vector_add(&vm->record.accounts) = account;
    uint64_t low = account->address.limb[0];
    return LIKELY(low > UINT16_MAX && low != vm->block.coinbase.limb[0]) ? vm->fork >= FORK_BERLIN
                                                                         : vm_charges_for(vm, account);
}

// The same for a slot.
ALWAYS_INLINE bool vm_warm_slot(Vm *vm, Slot *slot, uint32_t site, uint32_t writer) {
    if (slot->warm_in == vm->transaction) return false;
    *vector_add(&vm->record.slots) = (SlotAccess){slot, site, writer};
    slot->warm_in = vm->transaction;
    slot->original = word_copy(&slot->value);
    return true;
}

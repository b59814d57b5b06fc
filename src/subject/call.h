// The inputs that the search makes: calls, and sequences of them.
//
// A Call is a plain value. What it points to is never changed, so copies may share it; whoever edits a call's data or
// replies makes new ones.
#pragma once

#include "subject/subject.h"

typedef struct Call Call;

typedef enum ReplyKind {
    REPLY_USUAL, // accept ether; be an honest token; otherwise return true
    REPLY_DATA,  // return `size` bytes, in which every word is `word`
    REPLY_REVERT,
    REPLY_REENTER, // the attacker's contract makes a call of its own, then replies as usual
} ReplyKind;

// How the attacker's contract, or an account without code, answers one call.
typedef struct Reply {
    ReplyKind kind;
    uint32_t size;
    Word word;
    const Call *reentry; // only its function, target, data and value count
} Reply;

typedef struct Replies {
    const Reply *items;
    size_t count;
} Replies;

enum { LOAN_BITS = 200 }; // so that sums of loans keep their sign

// Tokens for the attacker to work with; see loan.h.
typedef struct Loan {
    Address token;
    Word amount;
} Loan;

struct Call {
    const Function *function; // a constructor deploys its contract
    Address target;           // for a constructor, zero unless a suite fixes its address
    Address sender;           // who signs it
    Word value;
    Bytes data; // calldata, or a constructor's arguments

    uint32_t time_delay, block_delay; // before it
    uint32_t start_time, start_block; // of a first deployment that is earlier than the settings say; else 0
    uint32_t randomness;              // picks the block's PREVRANDAO and the hashes of earlier blocks
    uint32_t gas;                     // 0 for the subject's limit

    bool relayed;      // the sender calls the attacker's contract, which makes this call with its own ether
    bool no_stand_ins; // accounts without code behave as on a real chain
    Word forced_ether; // appears in the target's balance first
    const Loan *loan;  // is granted first; null for none
    Replies replies;   // in the order that they are asked for; any further ones are REPLY_USUAL
};

enum { SEQUENCE_LIMIT = 100000 }; // the most depth that the user may ask for

// The subject's deployments, then other calls.
typedef struct Sequence {
    Call *items;
    size_t count;
} Sequence;

// The encoded arguments, without the selector.
static inline Bytes call_arguments(const Call *call) {
    return bytes_after(call->data, call->function->abi->prefix.size);
}

static inline Sequence sequence_before_last(Sequence sequence) {
    return (Sequence){sequence.items, sequence.count - (sequence.count > 0)};
}

static inline bool call_waits(const Call *call) {
    return call->time_delay || call->block_delay;
}

// Deep copies.
Call call_copy(Arena *arena, const Call *call);
Sequence sequence_copy(Arena *arena, Sequence sequence);

// True if one is an unchanged copy of the other: their data is compared by its place in memory.
bool call_is_copy(const Call *a, const Call *b);

// Makes a call wait as long again as another, which is being dropped from before it. The rules may not allow that.
void call_inherit_delays(Call *call, const Call *dropped);

// Changes its delays to the nearest that the rules allow. True if they were allowed as they were.
bool call_fit_delays(Call *call, const Rules *rules);

// The same, leaving the other call with no delay. Forced ether moves too, if both have one target.
void call_move_surroundings(Call *call, Call *from);

// A re-entry as an ordinary call of the attacker's contract.
Call call_of_reentry(const Reply *reply);

// The call's replies up to this re-entry, with no earlier one among them.
Replies call_replies_to_reentry(Arena *arena, const Call *call, size_t index);

// Gives the call new data of its own, and returns a place in its arguments to write to.
uint8_t *call_edit_arguments(Arena *arena, Call *call, size_t offset);

// Likewise for its replies, of which it gets at least enough to have this one.
Reply *call_edit_reply(Arena *arena, Call *call, size_t index);

// Equal for equal calls, in every worker and run on the same code.
uint64_t sequence_hash(Sequence sequence);

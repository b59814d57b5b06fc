// The inputs that the search makes: calls, and sequences of them.
//
// A Call is a plain value. What it points to is never changed, so copies may share it; whoever edits a call's data,
// replies or recipes makes new ones.
#pragma once

#include "subject/subject.h"

typedef struct Call Call;

typedef struct Calls {
    const Call *items;
    size_t count;
} Calls;

// One time that a call asks something of the attacker's contract, or of an account without code.
typedef struct Ask {
    Address callee;
    uint32_t selector; // 0 for a plain payment
    uint32_t turn;     // how often the call has asked the same before; what the calls within it ask is their own
} Ask;

static inline bool asks_are_alike(Ask a, Ask b) {
    return a.selector == b.selector && word_equal(a.callee, b.callee);
}

typedef enum ReplyResult {
    REPLY_USUAL, // accept ether; be an honest token; otherwise return true
    REPLY_DATA,  // return `size` bytes, in which every word is `word`
    REPLY_REVERT,
} ReplyResult;

enum { REPLY_DATA_LIMIT = 1 << 16 }; // bytes

// How an ask is answered: with calls, and then a result. See tree.h.
typedef struct Reply {
    Ask ask;
    Calls calls; // made by the attacker's contract, or in place of a call that is overridden; of each, what surrounds a
                 // transaction does not count
    ReplyResult result;
    uint32_t size;
    Word word;
} Reply;

typedef struct Replies {
    const Reply *items;
    size_t count;
} Replies;

typedef enum RecipeKind {
    RECIPE_BALANCE,        // a share of an account's ether
    RECIPE_VIEW,           // a share of the first word that a view function of the account's returns
    RECIPE_SIGNATURE,      // the sender's, over whatever digest it is checked against, as the 65 bytes r, s and v
    RECIPE_SPLIT_SIGNATURE // the same as the three words v, r and s
} RecipeKind;

enum { WHOLE_SHARE = 10000, RECIPE_FOR_VALUE = INT32_MAX, SIGNATURE_SIZE = 65 };

// How one of a call's inputs is worked out, just before the call is made.
typedef struct Recipe {
    RecipeKind kind;
    uint32_t place; // the offset in the arguments, or RECIPE_FOR_VALUE

    // Of a share.
    uint32_t bits;  // that the input can hold
    uint32_t share; // in parts of WHOLE_SHARE
    int32_t plus;
    Address account;
    Bytes query; // the view's calldata
} Recipe;

typedef struct Recipes {
    const Recipe *items;
    size_t count;
} Recipes;

static inline bool recipe_signs(const Recipe *recipe) {
    return recipe->kind >= RECIPE_SIGNATURE;
}

// How many bytes of the arguments it gives.
static inline uint32_t recipe_size(const Recipe *recipe) {
    return recipe->kind == RECIPE_SIGNATURE ? SIGNATURE_SIZE : recipe_signs(recipe) ? 3 * WORD_SIZE : WORD_SIZE;
}

enum { LOAN_BITS = 200 }; // so that sums of loans keep their sign
enum { FORCED_ETHER_BITS = 128 };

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
    Replies replies;   // an ask that has none gets the usual one
    Recipes recipes;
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

// Who its target sees as the sender.
static inline Address call_caller(const Call *call) {
    return call->relayed ? ATTACKER_CONTRACT : call->sender;
}

// The actor whose assets and key it uses.
static inline Address call_actor(const Call *call, const Actors *actors) {
    return call->relayed ? actors->attacker : call->sender;
}

enum { BLOCK_TIME = 12 }; // seconds, where a wait is to take as many blocks as it would on Ethereum

static inline bool call_waits(const Call *call) {
    return call->time_delay || call->block_delay;
}

// True if it waits for over 50 years in all. Given centuries, any interest is huge, or overflows.
bool sequence_takes_a_lifetime(Sequence sequence);

// Deep copies.
Call call_copy(Arena *arena, const Call *call);
Sequence sequence_copy(Arena *arena, Sequence sequence);

// One after the other, as shallow copies.
Sequence sequence_join(Arena *arena, Sequence first, Sequence second);

// True if one is an unchanged copy of the other: their data is compared by its place in memory.
bool call_is_copy(const Call *a, const Call *b);

// Makes a call wait as long again as another, which is being dropped from before it. The rules may not allow that.
void call_inherit_delays(Call *call, const Call *dropped);

// Changes its delays to the nearest that the rules allow. True if they were allowed as they were.
bool call_fit_delays(Call *call, const Rules *rules);

// Copies all but the calls from `start` up to `end` into the room. The next call, which must be there, waits for those
// as far as it may.
Sequence sequence_without(Call *room, Sequence sequence, size_t start, size_t end, const Rules *rules);

// The same, leaving the other call with no delay. Forced ether moves too, if both have one target.
void call_move_surroundings(Call *call, Call *from);

// Gives the call new data of its own, and returns a place in its arguments to write to.
uint8_t *call_edit_arguments(Arena *arena, Call *call, size_t offset);

// Equal for equal calls, in every worker and run on the same code.
uint64_t sequence_hash(Sequence sequence);

// Accounts and storage, with a journal of every write.
//
// The state is a committed base plus the journal. A snapshot is the journal's length, and going back to one costs
// only what was written since. Accounts and slots come into being when they are first looked up, and stay at the same
// place in memory until state_collect(); an account that is empty counts as absent.
//
// With several forks, an address has an account in each of several partitions. The source says which one is visible.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "evm/code.h"

typedef struct Account {
    Address address;
    Word balance;
    uint64_t nonce;
    Code *code;          // never null
    uint64_t warm_in;    // the transaction in which it was last warmed
    uint64_t created_in; // the transaction that last created it
    uint64_t hash;       // of its place
    uint32_t partition;
    uint8_t native; // if not 0, calls are answered by the EVM's user, who gives this number its meaning
    bool in_base, has_base_storage;
    bool is_remote; // its code came from the state's source, and so does its storage
} Account;

typedef struct Slot {
    Word key;
    Account *account;
    uint64_t warm_in;
    uint32_t writer; // the site of the SSTORE that gave it its value; 0 if none did
    bool is_transient, in_base;
    uint64_t listed_in; // for views.c
    Word value;
    Word original; // its value when the transaction began; meaningful while it is warm
} Slot;

typedef enum ChangeKind { CHANGE_SLOT, CHANGE_TRANSIENT, CHANGE_BALANCE, CHANGE_NONCE, CHANGE_CODE } ChangeKind;

// One write, with what it replaced.
typedef struct Change {
    ChangeKind kind;
    uint32_t old_writer;
    union {
        Slot *slot;
        Account *account;
    };
    union {
        Word old;
        Code *old_code;
    };
} Change;

// Where state that is not local comes from. Each of the first two is called once for what was just looked up, and fills
// it in. If it cannot, the lookup gives a blank that is no part of the state, and sets `is_lacking`.
typedef struct StateSource {
    bool (*load_account)(void *context, Account *account);
    bool (*load_slot)(void *context, Slot *slot);
    uint32_t (*partition_of)(void *context, Address address);
    void *context;
} StateSource;

// Gives the code that is to stand for other code, wherever that is put. It need last only until the next call.
typedef struct CodeRewriter {
    Bytes (*rewrite)(void *context, Bytes code);
    void *context;
} CodeRewriter;

// Open addressing over pointers, at most half full.
typedef struct StateTable {
    void **entries;
    size_t mask, count;
} StateTable;

typedef struct State {
    StateTable accounts, slots;
    StateTable visible; // those of the accounts that have been looked up by address
    VECTOR(Change) journal;
    Code *no_code;
    VECTOR(Code *) codes;
    Map codes_by_hash;
    size_t code_size;      // bytes in `codes`
    size_t kept_size;      // what the last collection left
    uint64_t collections;  // changes whenever pointers into the state become invalid
    StateSource source;    // optional
    CodeRewriter rewriter; // likewise
    bool is_lacking;       // every call fails until the state's user clears this
    Arena arena;
} State;

void state_init(State *state);
void state_free(State *state);

Account *state_add_account(State *state, const Address *address);
Slot *state_add_slot(State *state, Account *account, const Word *key, bool is_transient);

ALWAYS_INLINE uint64_t state_slot_hash(const Account *account, Word key) {
    uint64_t folded = key.limb[1] ^ key.limb[2] * 3 ^ key.limb[3] * 5;
    return hash_fold(key.limb[0] ^ account->hash, folded ^ 0x9e3779b97f4a7c15);
}

// Where a table's search for a key starts. A product's top bits are its best, so they come first.
ALWAYS_INLINE uint64_t state_index(Word key, uint64_t salt) {
    return __builtin_bswap64((key.limb[0] + key.limb[1] * 3 + key.limb[2] * 5 + key.limb[3] * 9 + salt) *
                             0x9e3779b97f4a7c15);
}

ALWAYS_INLINE Account *state_account(State *state, Address address) {
    for (uint64_t i = state_index(address, 0);; i++) {
        Account *account = state->visible.entries[i & state->visible.mask];
        if (UNLIKELY(!account))
            return state_add_account(state, &(Address){{address.limb[0], address.limb[1], address.limb[2]}});
        if (LIKELY(word_equal(account->address, address))) return account;
    }
}

// An address with a partition in the 32 bits above it. That names an account, whether or not it is visible.
static inline Word place_in(uint32_t partition, Address address) {
    return (Word){{address.limb[0], address.limb[1], address.limb[2] | (uint64_t)partition << 32}};
}

static inline Word account_place(const Account *account) {
    return place_in(account->partition, account->address);
}

// The place's top limb is ignored.
Account *state_account_at(State *state, Word place);

// To be called when the source's answers about partitions change.
void state_change_view(State *state);

// Null for a slot that has never been looked up. It adds none, and asks no source.
ALWAYS_INLINE Slot *state_known_slot(const State *state, const Account *account, const Word *key, bool is_transient) {
    for (uint64_t i = state_index(*key, account->hash);; i++) {
        Slot *slot = state->slots.entries[i & state->slots.mask];
        if (UNLIKELY(!slot)) return NULL;
        if (LIKELY(word_equal(slot->key, *key) && slot->account == account && slot->is_transient == is_transient))
            return slot;
    }
}

static inline const Slot *state_peek_slot(const State *state, const Account *account, Word key) {
    return state_known_slot(state, account, &key, false);
}

ALWAYS_INLINE Slot *state_find_slot(State *state, Account *account, const Word *key, bool is_transient) {
    return state_known_slot(state, account, key, is_transient) ?: state_add_slot(state, account, key, is_transient);
}

static inline Slot *state_slot(State *state, Account *account, Word key) {
    return state_find_slot(state, account, &key, false);
}

// The state's one copy of this code.
Code *state_intern_code(State *state, Bytes bytes);

static inline bool account_is_empty(const Account *account) {
    return !account->nonce && word_is_zero(account->balance) && !account->code->bytes.size;
}

ALWAYS_INLINE void state_set_slot(State *state, Slot *slot, Word value, uint32_t writer) {
    Change *change = vector_add(&state->journal);
    change->kind = slot->is_transient ? CHANGE_TRANSIENT : CHANGE_SLOT;
    change->old_writer = slot->writer;
    change->slot = slot;
    change->old = word_copy(&slot->value);
    slot->value = word_copy(&value);
    slot->writer = writer;
}

void state_set_balance(State *state, Account *account, Word balance);
void state_set_nonce(State *state, Account *account, uint64_t nonce);
void state_set_code(State *state, Account *account, Code *code);

// The sender must have the amount.
void state_transfer(State *state, Account *sender, Account *recipient, Word amount);

static inline size_t state_snapshot(const State *state) {
    return state->journal.count;
}

// Undoes every write since the snapshot.
void state_rollback(State *state, size_t snapshot);

// Makes the present state the base, and empties the journal.
void state_commit(State *state);

// The bytes of accounts, slots and code beyond twice what the last collection left.
size_t state_clutter(const State *state);

// True once lookups and discarded code have left enough behind to make state_collect() worth its while.
bool state_is_cluttered(const State *state);

// Forgets what is not in the base, and code that nothing pins. The journal must be empty.
// Every Account and Slot pointer becomes invalid.
void state_collect(State *state);

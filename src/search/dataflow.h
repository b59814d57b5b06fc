// Which entries' last calls read each slot of storage, and what writes it. The table has a fixed size, so it forgets.
#pragma once

#include "search/corpus.h"

enum { DATAFLOW_SLOTS = 1 << 14 };

// The entries are lasting ones, and any field may be null.
typedef struct SlotUsers {
    uint64_t slot; // its hash
    const CorpusEntry *reader, *writer;
    Target target;  // of the latest call that changed it
    bool is_wanted; // it was zero when the reader failed, soon after reading it
} SlotUsers;

typedef struct Dataflow {
    SlotUsers slots[DATAFLOW_SLOTS];
} Dataflow;

static inline uint64_t dataflow_hash(const Slot *slot) {
    return state_slot_hash(slot->account, slot->key);
}

// Harnesses store many a value that is there already.
static inline bool dataflow_is_write(const Change *change) {
    return change->kind == CHANGE_SLOT && !word_equal(change->old, change->slot->value);
}

// Null if no entry is known to use the slot.
static inline SlotUsers *dataflow_find(Dataflow *dataflow, uint64_t slot) {
    SlotUsers *users = &dataflow->slots[slot % DATAFLOW_SLOTS];
    return users->slot == slot ? users : NULL;
}

// Notes what the Vm's latest call, which is the entry's last, read and wrote.
void dataflow_add(Dataflow *dataflow, const CorpusEntry *entry, const Vm *vm);
// Lets go of the entries that are no longer lasting.
void dataflow_prune(Dataflow *dataflow);

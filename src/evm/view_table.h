// What recent static calls gave, and all that they read to give it. views.h uses it.
#pragma once

#include "evm/state.h"

enum { VIEW_COUNT = 1 << 10 };

typedef struct SlotRead {
    Slot *slot;
    uint32_t site;
    Word value;
} SlotRead;

typedef struct AccountRead {
    Account *account;
    const Code *code;
} AccountRead;

typedef VECTOR(SlotRead) SlotReads;
typedef VECTOR(AccountRead) AccountReads;

// One call, with those within it.
typedef struct KeptView {
    const Account *sender, *recipient; // null in one that is empty
    const Code *code;
    Bytes input, output;
    struct {
        const SlotRead *items;
        size_t count;
    } slots;
    struct {
        const AccountRead *items;
        size_t count;
    } accounts;
    int64_t gas;    // that it takes if all of those are warm
    int64_t turns;  // of its loops
    int32_t saving; // by not running it, in about a machine instruction each
    uint32_t pc, last_branch;
    unsigned observed;
    uint64_t world; // the fork and the block's view
    Word timestamp, number, origin;
    VECTOR(uint8_t) storage; // of the lists and the bytes
} KeptView;

typedef struct Views {
    KeptView *items; // direct-mapped; null until one is kept

    // While calls that may be kept are open, every read is listed. Those of an inner call are part of the outer one's.
    uint32_t open;
    uint64_t listing; // a slot is listed once for each of these numbers
    SlotReads slots;
    AccountReads accounts;
} Views;

// Leaves it empty, and ready for use.
void view_table_free(Views *views);

enum { VIEW_READ_LIMIT = 512 }; // of each kind. With more, no call that is open will be kept.

ALWAYS_INLINE void view_table_note_slot(Views *views, Slot *slot, uint32_t site) {
    if (slot->listed_in == views->listing || views->slots.count > VIEW_READ_LIMIT) return;
    slot->listed_in = views->listing;
    *vector_add(&views->slots) = (SlotRead){slot, site, word_copy(&slot->value)};
}

void view_table_note_account(Views *views, Account *account);

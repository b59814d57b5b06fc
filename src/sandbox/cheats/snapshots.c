// States that a suite goes back to.
//
// The journal cannot serve: open frames hold places in it, and it is emptied after set-up. So from the first snapshot
// on, what each write replaces is copied to a CheatStorage. A snapshot is a place in that list, and going back to it is
// more writes, which leaves later snapshots valid too.
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/cheat_storage.h"

enum { AND_DELETE = 1 };

// Both are whole words without padding.
typedef struct Overwritten {
    Word place; // an account's, with the ChangeKind in the top limb
    Word key;
    Word old; // for code, an index into replaced_codes
} Overwritten;

typedef struct Bookmark {
    Block block;
    uint64_t start; // in the list of what was overwritten
    uint64_t is_live, padding[2];
} Bookmark;

static_assert(sizeof(Bookmark) % WORD_SIZE == 0, "the storage is addressed in words");

static uint64_t index_of_code(CheatState *state, Code *code) {
    for (size_t i = 0; i < state->replaced_codes.count; i++)
        if (state->replaced_codes.items[i] == code) return i;
    code->pins++;
    vector_push(&state->replaced_codes, code);
    return state->replaced_codes.count - 1;
}

// False for a change that is no part of a snapshot.
static bool entry_of(Sandbox *sandbox, Overwritten *entry, Change change) {
    if (change.kind == CHANGE_TRANSIENT) return false;
    const Account *account = change.kind == CHANGE_SLOT ? change.slot->account : change.account;
    if (account->native == NATIVE_CHEATS) return false;
    *entry = (Overwritten){
        .place = account_place(account),
        .key = change.kind == CHANGE_SLOT ? change.slot->key : word_of(0),
        .old = change.kind == CHANGE_CODE ? word_of(index_of_code(sandbox->cheats.state, change.old_code)) : change.old,
    };
    entry->place.limb[3] = change.kind;
    return true;
}

static void note_change(Sandbox *sandbox, Change change) {
    Overwritten entry;
    if (entry_of(sandbox, &entry, change))
        cheat_storage_write(sandbox, STORED_OVERWRITTEN, cheat_storage_size(sandbox, STORED_OVERWRITTEN), &entry,
                            sizeof entry);
}

void snapshots_catch_up(Sandbox *sandbox) {
    Vm *vm = sandbox->vm;
    // How far it has come, and in which transaction. A transient slot, so that a revert takes it back too.
    Slot *progress = state_find_slot(&vm->state, sandbox_account(sandbox, CHEATS_ADDRESS), &WORD_MAX, true);
    size_t start = progress->value.limb[1] == vm->transaction ? progress->value.limb[0] : vm->record.first_change;
    size_t end = state_snapshot(&vm->state);
    if (start == end) return;
    if (cheat_storage_size(sandbox, STORED_SNAPSHOTS))
        for (size_t i = start; i < end; i++) note_change(sandbox, vm->state.journal.items[i]);
    state_set_slot(&vm->state, progress, (Word){{state_snapshot(&vm->state) + 1, vm->transaction}}, 0);
}

static void put_back(Sandbox *sandbox, Overwritten entry) {
    State *state = &sandbox->vm->state;
    Account *account = state_account_at(state, entry.place);
    switch (entry.place.limb[3]) {
    case CHANGE_BALANCE: state_set_balance(state, account, entry.old); break;
    case CHANGE_NONCE: state_set_nonce(state, account, entry.old.limb[0]); break;
    case CHANGE_CODE:
        state_set_code(state, account, sandbox->cheats.state->replaced_codes.items[entry.old.limb[0]]);
        break;
    default: state_set_slot(state, state_slot(state, account, entry.key), entry.old, 0);
    }
}

// The entry's place, with what is there now.
static Overwritten as_it_is(Sandbox *sandbox, Overwritten entry) {
    Account *account = state_account_at(&sandbox->vm->state, entry.place);
    switch (entry.place.limb[3]) {
    case CHANGE_BALANCE: entry.old = account->balance; break;
    case CHANGE_NONCE: entry.old = word_of(account->nonce); break;
    case CHANGE_CODE: entry.old = word_of(index_of_code(sandbox->cheats.state, account->code)); break;
    default: entry.old = state_slot(&sandbox->vm->state, account, entry.key)->value;
    }
    return entry;
}

static bool is_first_at_its_place(Map *seen, const Overwritten *entry) {
    return map_add(seen, hash_bytes(entry, offsetof(Overwritten, old)));
}

static uint64_t add_bookmark(Sandbox *sandbox, Block block) {
    snapshots_catch_up(sandbox);
    sandbox->sequence_state.cheats.has_snapshots = true;
    Bookmark bookmark = {block, cheat_storage_size(sandbox, STORED_OVERWRITTEN), .is_live = true};
    size_t offset = cheat_storage_size(sandbox, STORED_SNAPSHOTS);
    cheat_storage_write(sandbox, STORED_SNAPSHOTS, offset, &bookmark, sizeof bookmark);
    return offset / sizeof bookmark;
}

// A snapshot's values in all the places that a failed call could undo.
typedef struct Capture {
    Block block;
    Overwritten *items;
    size_t count;
} Capture;

static const Capture *capture(Sandbox *sandbox) {
    Vm *vm = sandbox->vm;
    Map *seen = &sandbox->cheats.state->places_put_back;
    map_clear(seen);
    VECTOR(Overwritten) found = {0};
    Overwritten entry;
    for (size_t i = vm->frames[1].journal; i < vm->state.journal.count; i++)
        if (entry_of(sandbox, &entry, vm->state.journal.items[i]) && is_first_at_its_place(seen, &entry))
            vector_push(&found, as_it_is(sandbox, entry));
    Capture made = {vm->block, ARENA_COPY_ITEMS(&vm->record.arena, found), found.count};
    vm->memory_used += sizeof made + found.count * sizeof entry;
    vector_free(&found);
    return arena_copy(&vm->record.arena, &made, sizeof made);
}

// Goes to the captured state for a moment.
static void take_again(Sandbox *sandbox, const Survival *survival) {
    const Capture *taken = survival->details;
    VECTOR(Overwritten) present = {0};
    FOR_EACH (entry, taken) {
        vector_push(&present, as_it_is(sandbox, *entry));
        put_back(sandbox, *entry);
    }
    add_bookmark(sandbox, taken->block);
    FOR_EACH (entry, &present) put_back(sandbox, *entry);
    vector_free(&present);
}

static Status take_snapshot(const Cheat *cheat) {
    Word id = word_of(add_bookmark(cheat->sandbox, cheat->vm->block));
    Survival *survival = cheat_survive(cheat, take_again);
    if (survival) {
        survival->number = id;
        survival->details = capture(cheat->sandbox);
    }
    return cheat_return_word(cheat, id);
}

static uint64_t bookmark_count(Sandbox *sandbox) {
    return cheat_storage_size(sandbox, STORED_SNAPSHOTS) / sizeof(Bookmark);
}

static bool find_bookmark(Sandbox *sandbox, Bookmark *bookmark, uint64_t id) {
    if (id >= bookmark_count(sandbox)) return false;
    cheat_storage_read(sandbox, STORED_SNAPSHOTS, id * sizeof *bookmark, bookmark, sizeof *bookmark);
    return bookmark->is_live;
}

static bool remove_bookmark(Sandbox *sandbox, uint64_t id) {
    Bookmark bookmark;
    if (!find_bookmark(sandbox, &bookmark, id)) return false;
    bookmark.is_live = false;
    cheat_storage_write(sandbox, STORED_SNAPSHOTS, id * sizeof bookmark, &bookmark, sizeof bookmark);
    return true;
}

static void survive(const Cheat *cheat, Redo *redo, uint64_t id) {
    Survival *survival = cheat_survive(cheat, redo);
    if (survival) survival->number = word_of(id);
}

static void delete_again(Sandbox *sandbox, const Survival *survival) {
    remove_bookmark(sandbox, survival->number.limb[0]);
}

static bool delete_bookmark(const Cheat *cheat, uint64_t id) {
    bool is_removed = remove_bookmark(cheat->sandbox, id);
    if (is_removed) survive(cheat, delete_again, id);
    return is_removed;
}

static void go_back(Sandbox *sandbox, const Bookmark *bookmark) {
    snapshots_catch_up(sandbox);
    Map *seen = &sandbox->cheats.state->places_put_back;
    map_clear(seen);
    Overwritten entry;
    for (size_t at = bookmark->start, end = cheat_storage_size(sandbox, STORED_OVERWRITTEN); at < end;
         at += sizeof entry) {
        cheat_storage_read(sandbox, STORED_OVERWRITTEN, at, &entry, sizeof entry);
        if (is_first_at_its_place(seen, &entry)) put_back(sandbox, entry);
    }
}

// A state from within the failed call is undone with it.
static void go_back_again(Sandbox *sandbox, const Survival *survival) {
    FOR_EACH (other, &sandbox->cheats.state->survivals)
        if (other->redo == take_again && word_equal(other->number, survival->number) &&
            other->record > survival->undone_by)
            return;
    Bookmark bookmark;
    if (find_bookmark(sandbox, &bookmark, survival->number.limb[0])) go_back(sandbox, &bookmark);
}

static Status revert_to(const Cheat *cheat) {
    uint64_t id = word_clamp(cheat_word(cheat, 0));
    Bookmark bookmark;
    if (!find_bookmark(cheat->sandbox, &bookmark, id)) return cheat_return_word(cheat, word_of(false));
    go_back(cheat->sandbox, &bookmark);
    survive(cheat, go_back_again, id);
    cheat_change_block(cheat);
    vm_set_block(cheat->vm, &bookmark.block);
    if (cheat->variant & AND_DELETE) delete_bookmark(cheat, id);
    return cheat_return_word(cheat, word_of(true));
}

static Status delete_snapshot(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(delete_bookmark(cheat, word_clamp(cheat_word(cheat, 0)))));
}

static Status delete_snapshots(const Cheat *cheat) {
    for (uint64_t id = bookmark_count(cheat->sandbox); id--;) delete_bookmark(cheat, id);
    return STATUS_SUCCESS;
}

void snapshots_forget(Sandbox *sandbox) {
    cheat_storage_undo(sandbox, STORED_SNAPSHOTS);
    sandbox->sequence_state.cheats.has_snapshots = sandbox->cheats.state->sequence_state_before.has_snapshots;
    if (!sandbox->sequence_state.cheats.has_snapshots) cheat_storage_clear(sandbox, STORED_OVERWRITTEN);
}

const CheatRow SNAPSHOT_CHEATS[] = {
    {"snapshotState()(uint256)", take_snapshot, 0},
    {"revertToState(uint256)(bool)", revert_to, 0},
    {"revertToStateAndDelete(uint256)(bool)", revert_to, AND_DELETE},
    {"deleteStateSnapshot(uint256)(bool)", delete_snapshot, 0},
    {"deleteStateSnapshots()", delete_snapshots, 0},
    {"snapshot()(uint256)", take_snapshot, 0},
    {"revertTo(uint256)(bool)", revert_to, 0},
    {"revertToAndDelete(uint256)(bool)", revert_to, AND_DELETE},
    {"deleteSnapshot(uint256)(bool)", delete_snapshot, 0},
    {"deleteSnapshots()", delete_snapshots, 0},
    {0},
};

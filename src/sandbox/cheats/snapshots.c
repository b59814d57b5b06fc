// States that a suite goes back to.
//
// The journal cannot serve: open frames hold places in it, and it is emptied after set-up. So from the first snapshot
// on, what each write replaces is copied to a shelf. A snapshot is a place in that list, and going back to it is more
// writes, which leaves later snapshots valid too.
#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/shelf.h"

enum { AND_DELETE = 1 };

// Both are whole words without padding.
typedef struct Overwritten {
    Word place; // an address, with the ChangeKind in the top limb
    Word key;
    Word old; // for code, an index into replaced_codes
} Overwritten;

typedef struct Bookmark {
    Block block;
    uint64_t start; // in the list of what was overwritten
    uint64_t is_live;
} Bookmark;

static_assert(sizeof(Bookmark) % WORD_SIZE == 0, "a shelf is addressed in words");

static uint64_t index_of_code(CheatState *state, Code *code) {
    for (size_t i = 0; i < state->replaced_codes.count; i++)
        if (state->replaced_codes.items[i] == code) return i;
    code->pins++;
    vector_push(&state->replaced_codes, code);
    return state->replaced_codes.count - 1;
}

static void note_change(Sandbox *sandbox, Change change) {
    if (change.kind == CHANGE_TRANSIENT) return;
    const Account *account = change.kind == CHANGE_SLOT ? change.slot->account : change.account;
    if (account->native == NATIVE_CHEATS) return;
    Overwritten entry = {
        .place = account->address,
        .key = change.kind == CHANGE_SLOT ? change.slot->key : word_of(0),
        .old = change.kind == CHANGE_CODE ? word_of(index_of_code(sandbox->cheats.state, change.old_code)) : change.old,
    };
    entry.place.limb[3] = change.kind;
    shelf_write(sandbox, SHELF_OVERWRITTEN, shelf_size(sandbox, SHELF_OVERWRITTEN), &entry, sizeof entry);
}

void snapshots_catch_up(Sandbox *sandbox) {
    Vm *vm = sandbox->vm;
    // How far it has come, and in which transaction. A transient slot, so that a revert takes it back too.
    Slot *progress = state_find_slot(&vm->state, sandbox_account(sandbox, CHEATS_ADDRESS), &WORD_MAX, true);
    size_t start = progress->value.limb[1] == vm->transaction ? progress->value.limb[0] : vm->record.first_change;
    size_t end = state_snapshot(&vm->state);
    if (start == end) return;
    if (shelf_size(sandbox, SHELF_SNAPSHOTS))
        for (size_t i = start; i < end; i++) note_change(sandbox, vm->state.journal.items[i]);
    state_set_slot(&vm->state, progress, (Word){{state_snapshot(&vm->state) + 1, vm->transaction}}, 0);
}

static void put_back(const Cheat *cheat, Overwritten entry) {
    State *state = &cheat->vm->state;
    Account *account = state_account(state, word_to_address(entry.place));
    switch (entry.place.limb[3]) {
    case CHANGE_BALANCE: state_set_balance(state, account, entry.old); break;
    case CHANGE_NONCE: state_set_nonce(state, account, entry.old.limb[0]); break;
    case CHANGE_CODE: state_set_code(state, account, cheat->state->replaced_codes.items[entry.old.limb[0]]); break;
    default: state_set_slot(state, state_slot(state, account, entry.key), entry.old, 0);
    }
}

static Status take_snapshot(const Cheat *cheat) {
    Sandbox *sandbox = cheat->sandbox;
    snapshots_catch_up(sandbox);
    sandbox->scene.cheats.has_snapshots = true;
    Bookmark bookmark = {cheat->vm->block, shelf_size(sandbox, SHELF_OVERWRITTEN), true};
    size_t offset = shelf_size(sandbox, SHELF_SNAPSHOTS);
    shelf_write(sandbox, SHELF_SNAPSHOTS, offset, &bookmark, sizeof bookmark);
    return cheat_return_word(cheat, word_of(offset / sizeof bookmark));
}

static uint64_t bookmark_count(Sandbox *sandbox) {
    return shelf_size(sandbox, SHELF_SNAPSHOTS) / sizeof(Bookmark);
}

static bool find_bookmark(Sandbox *sandbox, Bookmark *bookmark, uint64_t id) {
    if (id >= bookmark_count(sandbox)) return false;
    shelf_read(sandbox, SHELF_SNAPSHOTS, id * sizeof *bookmark, bookmark, sizeof *bookmark);
    return bookmark->is_live;
}

static bool delete_bookmark(Sandbox *sandbox, uint64_t id) {
    Bookmark bookmark;
    if (!find_bookmark(sandbox, &bookmark, id)) return false;
    bookmark.is_live = false;
    shelf_write(sandbox, SHELF_SNAPSHOTS, id * sizeof bookmark, &bookmark, sizeof bookmark);
    return true;
}

static Status revert_to(const Cheat *cheat) {
    Sandbox *sandbox = cheat->sandbox;
    uint64_t id = word_clamp(cheat_word(cheat, 0));
    Bookmark bookmark;
    if (!find_bookmark(sandbox, &bookmark, id)) return cheat_return_word(cheat, word_of(false));
    snapshots_catch_up(sandbox);
    Map *seen = &cheat->state->places_put_back;
    map_clear(seen);
    Overwritten entry;
    for (size_t at = bookmark.start, end = shelf_size(sandbox, SHELF_OVERWRITTEN); at < end; at += sizeof entry) {
        shelf_read(sandbox, SHELF_OVERWRITTEN, at, &entry, sizeof entry);
        if (map_add(seen, hash_bytes(&entry, offsetof(Overwritten, old)))) put_back(cheat, entry);
    }
    *cheat_change_block(cheat) = bookmark.block;
    if (cheat->variant & AND_DELETE) delete_bookmark(sandbox, id);
    return cheat_return_word(cheat, word_of(true));
}

static Status delete_snapshot(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(delete_bookmark(cheat->sandbox, word_clamp(cheat_word(cheat, 0)))));
}

static Status delete_snapshots(const Cheat *cheat) {
    for (uint64_t id = bookmark_count(cheat->sandbox); id--;) delete_bookmark(cheat->sandbox, id);
    return STATUS_SUCCESS;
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

#include "sandbox/cheats/cheat_storage.h"

#include "sandbox/sandbox.h"

// Slot 0 of a shelf holds its size, and the rest its contents.
static Word key_of(Shelf shelf, size_t index) {
    return (Word){{index, shelf, UINT64_MAX, UINT64_MAX - 1}};
}

static Slot *slot_at(Sandbox *sandbox, Shelf shelf, size_t index) {
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, CHEATS_ADDRESS), key_of(shelf, index));
}

static void set(Sandbox *sandbox, Shelf shelf, size_t index, Word value) {
    Slot *slot = slot_at(sandbox, shelf, index);
    if (!word_equal(slot->value, value)) state_set_slot(&sandbox->vm->state, slot, value, 0);
}

size_t shelf_size(Sandbox *sandbox, Shelf shelf) {
    return slot_at(sandbox, shelf, 0)->value.limb[0];
}

void shelf_read(Sandbox *sandbox, Shelf shelf, size_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size; done += WORD_SIZE)
        memcpy((uint8_t *)data + done, &slot_at(sandbox, shelf, 1 + (offset + done) / WORD_SIZE)->value,
               MIN(size - done, WORD_SIZE));
}

void shelf_write(Sandbox *sandbox, Shelf shelf, size_t offset, const void *data, size_t size) {
    for (size_t done = 0; done < size; done += WORD_SIZE) {
        Word word = {{0}};
        memcpy(&word, (const uint8_t *)data + done, MIN(size - done, WORD_SIZE));
        set(sandbox, shelf, 1 + (offset + done) / WORD_SIZE, word);
    }
    if (offset + size > shelf_size(sandbox, shelf)) set(sandbox, shelf, 0, word_of(offset + size));
}

void shelf_clear(Sandbox *sandbox, Shelf shelf) {
    set(sandbox, shelf, 0, word_of(0));
}

void shelf_undo(Sandbox *sandbox, Shelf shelf) {
    State *state = &sandbox->vm->state;
    for (size_t i = state->journal.count; i-- > sandbox->vm->record.first_change;) {
        Change change = state->journal.items[i];
        if (change.kind == CHANGE_SLOT && change.slot->account->native == NATIVE_CHEATS &&
            word_equal(change.slot->key, key_of(shelf, change.slot->key.limb[0])))
            state_set_slot(state, change.slot, change.old, 0);
    }
}

uint64_t shelf_replace(Sandbox *sandbox, Shelf shelf, uint64_t *hash, const void *data, size_t size) {
    uint64_t new_hash = size ? hash_bytes(data, size) | 1 : 0;
    if (new_hash == *hash) return new_hash;
    set(sandbox, shelf, 0, word_of(size));
    shelf_write(sandbox, shelf, 0, data, size);
    sandbox->cheats.changed_scene = true;
    return *hash = new_hash;
}

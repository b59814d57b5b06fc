#include "sandbox/cheats/cheat_storage.h"

#include "sandbox/sandbox.h"

// Slot 0 of a CheatStorage holds its size, and the rest its contents.
static Word key_of(CheatStorage storage, size_t index) {
    return (Word){{index, storage, UINT64_MAX, UINT64_MAX - 1}};
}

static Slot *slot_at(Sandbox *sandbox, CheatStorage storage, size_t index) {
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, CHEATS_ADDRESS), key_of(storage, index));
}

static void set(Sandbox *sandbox, CheatStorage storage, size_t index, Word value) {
    Slot *slot = slot_at(sandbox, storage, index);
    if (!word_equal(slot->value, value)) state_set_slot(&sandbox->vm->state, slot, value, 0);
}

size_t cheat_storage_size(Sandbox *sandbox, CheatStorage storage) {
    return slot_at(sandbox, storage, 0)->value.limb[0];
}

void cheat_storage_read(Sandbox *sandbox, CheatStorage storage, size_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size; done += WORD_SIZE)
        memcpy((uint8_t *)data + done, &slot_at(sandbox, storage, 1 + (offset + done) / WORD_SIZE)->value,
               MIN(size - done, WORD_SIZE));
}

void cheat_storage_write(Sandbox *sandbox, CheatStorage storage, size_t offset, const void *data, size_t size) {
    for (size_t done = 0; done < size; done += WORD_SIZE) {
        Word word = {{0}};
        memcpy(&word, (const uint8_t *)data + done, MIN(size - done, WORD_SIZE));
        set(sandbox, storage, 1 + (offset + done) / WORD_SIZE, word);
    }
    if (offset + size > cheat_storage_size(sandbox, storage)) set(sandbox, storage, 0, word_of(offset + size));
}

void cheat_storage_clear(Sandbox *sandbox, CheatStorage storage) {
    set(sandbox, storage, 0, word_of(0));
}

void cheat_storage_undo(Sandbox *sandbox, CheatStorage storage) {
    State *state = &sandbox->vm->state;
    for (size_t i = state->journal.count; i-- > sandbox->vm->record.first_change;) {
        Change change = state->journal.items[i];
        if (change.kind == CHANGE_SLOT && change.slot->account->native == NATIVE_CHEATS &&
            word_equal(change.slot->key, key_of(storage, change.slot->key.limb[0])))
            state_set_slot(state, change.slot, change.old, 0);
    }
}

uint64_t cheat_storage_replace(Sandbox *sandbox, CheatStorage storage, uint64_t *hash, const void *data, size_t size) {
    uint64_t new_hash = size ? hash_bytes(data, size) | 1 : 0;
    if (new_hash == *hash) return new_hash;
    set(sandbox, storage, 0, word_of(size));
    cheat_storage_write(sandbox, storage, 0, data, size);
    sandbox->latest->cheats.changed_sequence_state = true;
    return *hash = new_hash;
}

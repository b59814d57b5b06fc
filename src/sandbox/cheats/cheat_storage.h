// Where cheatcodes keep what outlasts a transaction: in the storage of their own account, far from any key that a
// suite uses. So it is rolled back, saved and restored with the rest of the state.
#pragma once

#include "sandbox/sandbox.h"

typedef enum CheatStorage {
    STORED_PRANKS,
    STORED_MOCKS,
    STORED_SNAPSHOTS,
    STORED_OVERWRITTEN,
    STORED_LOGS,
    STORED_ACCESSES,
    STORED_MAPS,
} CheatStorage;

// A CheatStorage holds a string of bytes, empty at first.
size_t cheat_storage_size(Sandbox *sandbox, CheatStorage storage);

// The offset is a multiple of WORD_SIZE. Writing past the end extends it.
void cheat_storage_read(Sandbox *sandbox, CheatStorage storage, size_t offset, void *data, size_t size);
void cheat_storage_write(Sandbox *sandbox, CheatStorage storage, size_t offset, const void *data, size_t size);

void cheat_storage_clear(Sandbox *sandbox, CheatStorage storage);

// Undoes what the latest transaction has written to it.
void cheat_storage_undo(Sandbox *sandbox, CheatStorage storage);

// Replaces its contents, unless the sequence state's hash of them says that they are the same. Updates and returns that
// hash.
uint64_t cheat_storage_replace(Sandbox *sandbox, CheatStorage storage, uint64_t *hash, const void *data, size_t size);

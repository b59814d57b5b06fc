// Where cheatcodes keep what outlasts a transaction: in the storage of their own account, far from any key that a
// suite uses. So it is rolled back, saved and restored with the rest of the state.
#pragma once

#include "sandbox/cheats/cheats.h"

typedef enum Shelf { SHELF_PRANKS, SHELF_MOCKS, SHELF_SNAPSHOTS, SHELF_OVERWRITTEN, SHELF_LOGS, SHELF_ACCESSES } Shelf;

// A shelf holds a string of bytes, empty at first.
size_t shelf_size(Sandbox *sandbox, Shelf shelf);

// The offset is a multiple of WORD_SIZE. Writing past the end extends the shelf.
void shelf_read(Sandbox *sandbox, Shelf shelf, size_t offset, void *data, size_t size);
void shelf_write(Sandbox *sandbox, Shelf shelf, size_t offset, const void *data, size_t size);

void shelf_clear(Sandbox *sandbox, Shelf shelf);

// Undoes what the latest transaction has written to it.
void shelf_undo(Sandbox *sandbox, Shelf shelf);

// Replaces its contents, unless the scene's hash of them says that they are the same. Updates and returns that hash.
uint64_t shelf_replace(Sandbox *sandbox, Shelf shelf, uint64_t *hash, const void *data, size_t size);

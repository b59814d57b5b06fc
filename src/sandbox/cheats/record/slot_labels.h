// What a slot holds, in the words and the JSON of forge's state diffs.
#pragma once

#include <jansson.h>

#include "sandbox/cheats/record/accesses.h"

// The compiler's storage layout of the account's contract. Null if it is not known, or if the project does not have
// forge ask for layouts, since forge's answers would then have none.
const json_t *slot_layout_of(Sandbox *sandbox, Address account);

// Adds "label", "type" and the like to the object of a slot that went from one value to another. `writes` are those
// beside the write, among which the rest of a long string is looked for. Gives the type of its value, or null, adding
// nothing, if the layout does not tell.
const char *slot_describe(json_t *object, Sandbox *sandbox, Arena *arena, const StorageAccess *change,
                          const AccountAccess *writes);

// The slots of a variable that is no mapping or dynamic array.
typedef struct SlotRun {
    Word first;
    uint64_t count;
} SlotRun;

// Those in which a long string or bytes keeps its contents, by its own slot and the word there. None for a short one.
SlotRun slots_of_contents(Word slot, Word head);

// Which key and which mapping gave a slot, as far as that was seen while mappings were recorded.
#pragma once

#include "sandbox/sandbox.h"

typedef struct Preimage {
    Word key, parent;
} Preimage;

// Null if no hash of two words gave the slot.
const Preimage *mappings_preimage(const Sandbox *sandbox, Address account, Word slot);

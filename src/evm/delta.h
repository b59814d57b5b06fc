// A state kept as its difference from an earlier one, so that it can be returned to without running anything.
#pragma once

#include "evm/state.h"

typedef struct DeltaItem {
    ChangeKind kind : 8;
    uint32_t partition : 24;
    uint32_t writer;
    Address address;
    Word key;
    union {
        Word value;
        Code *code;
    };
} DeltaItem;

typedef struct Delta {
    DeltaItem *items;
    size_t count;
} Delta;

// What has changed since a snapshot, each place once. It lasts through state_collect(), and belongs to this state.
Delta delta_capture(State *state, size_t snapshot);

// Writes it over the present state, through the journal.
void delta_apply(State *state, Delta delta);

void delta_free(Delta *delta);

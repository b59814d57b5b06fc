// The ways into a translated program. Each selector that the code mentions has translations of its own, which know the
// selector and so skip the dispatcher. One of them also knows what is usual about such a call, and skips its checks.
#pragma once

#include "evm/fast/op.h"
#include "evm/frame.h"

// What a translation takes as given about its call. Zeroed, it takes nothing.
typedef struct Shape {
    uint32_t selector;
    uint32_t size; // of the calldata; if it is known, the call also brings no ether
} Shape;

typedef struct EntryPoint {
    Shape usual;             // that of the first call without ether
    Op *if_usual, *if_other; // null until they are translated; the first only along with its shape
    int32_t view_debt;       // see views.h
} EntryPoint;

// Open addressing by selector, at most half full.
typedef struct EntryPoints {
    EntryPoint *items;
    uint32_t mask;
    EntryPoint any; // for every other call
} EntryPoints;

EntryPoints entry_points_new(Arena *arena, const Code *code);

ALWAYS_INLINE EntryPoint *entry_points_find(EntryPoints *entry_points, uint32_t selector) {
    for (uint32_t i = selector;; i++) {
        EntryPoint *entry_point = &entry_points->items[i & entry_points->mask];
        if (UNLIKELY(!entry_point->usual.selector)) return &entry_points->any;
        if (LIKELY(entry_point->usual.selector == selector)) return entry_point;
    }
}

ALWAYS_INLINE bool entry_point_is_usual(const EntryPoint *entry_point, const Message *message) {
    return entry_point->usual.size == message->input.size && word_is_zero(message->value);
}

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
    Op *if_usual, *if_other; // null until they are translated
} EntryPoint;

// Open addressing by selector, at most half full.
typedef struct EntryPoints {
    EntryPoint *items;
    uint32_t mask;
    Op *any; // for every other call
} EntryPoints;

EntryPoints entry_points_new(Arena *arena, const Code *code);

// Where this call's first op is kept, and what that op may take as given.
ALWAYS_INLINE Op **entry_points_find(EntryPoints *entry_points, const Message *message, Shape *shape) {
    uint32_t selector = bytes_first_four(message->input), size = (uint32_t)message->input.size;
    for (uint32_t i = selector;; i++) {
        EntryPoint *entry_point = &entry_points->items[i & entry_points->mask];
        *shape = (Shape){entry_point->usual.selector, 0};
        if (UNLIKELY(!shape->selector)) return &entry_points->any;
        if (UNLIKELY(shape->selector != selector)) continue;
        if (!word_is_zero(message->value)) return &entry_point->if_other;
        if (UNLIKELY(!entry_point->usual.size)) entry_point->usual.size = size;
        if (entry_point->usual.size != size) return &entry_point->if_other;
        shape->size = size;
        return &entry_point->if_usual;
    }
}

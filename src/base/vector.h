// A growable array of any type. A zeroed vector is empty; growing it moves its items.
// The macros take a pointer to the vector, and evaluate it more than once.
#pragma once

#include "base/memory.h"

#define VECTOR(Type)            \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

// Makes room for `total` items in all.
#define vector_reserve(vector, total)                 \
    ((void)(UNLIKELY((total) > (vector)->capacity) && \
            ((vector)->items =                        \
                 vector_grow((vector)->items, &(vector)->capacity, total, sizeof(__typeof__(*(vector)->items))))))

// True if adding an item would move the others.
#define vector_is_full(vector) ((vector)->count + 1 > (vector)->capacity)

// Adds an item with unspecified contents and returns its address.
#define vector_add(vector) (vector_reserve(vector, (vector)->count + 1), &(vector)->items[(vector)->count++])

// The value may be a compound literal, and may refer to the vector itself.
#define vector_push(vector, ...)                            \
    do {                                                    \
        __typeof__(*(vector)->items) pushed_ = __VA_ARGS__; \
        *vector_add(vector) = pushed_;                      \
    } while (0)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])
#define vector_free(vector) \
    (free((void *)(vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

// Points `item` at each element of anything that has `items` and `count`. The loop must not grow it.
#define FOR_EACH(item, list)                                                                                       \
    for (__typeof__(&*(list)->items) item = (list)->items; (list)->count && item != (list)->items + (list)->count; \
         item++)

// Sorts the same. Equal items keep their order, which qsort() leaves to each system.
#define SORT(list, compare) \
    sort_items((void *)(list)->items, (list)->count, sizeof(__typeof__(*(list)->items)), compare)

void sort_items(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

__attribute__((returns_nonnull)) void *vector_grow(void *items, size_t *capacity, size_t total, size_t item_size);

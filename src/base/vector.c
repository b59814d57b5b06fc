#include "base/vector.h"

void *vector_grow(void *items, size_t *capacity, size_t total, size_t item_size) {
    size_t doubled = MAX(*capacity * 2, 8);
    *capacity = MAX(total, doubled);
    return memory_resize(items, *capacity, item_size);
}

static void merge_sort(uint8_t *items, uint8_t *spare, size_t count, size_t size,
                       int (*compare)(const void *, const void *)) {
    if (count < 2) return;
    size_t half = count / 2;
    uint8_t *right = items + half * size, *end = items + count * size;
    merge_sort(items, spare, half, size, compare);
    merge_sort(right, spare, count - half, size, compare);
    // Once the left half has run out, the rest of the right one is in its place.
    for (uint8_t *left = memcpy(spare, items, half * size); items < right; items += size) {
        uint8_t **least = right < end && compare(left, right) > 0 ? &right : &left;
        memcpy(items, *least, size);
        *least += size;
    }
}

void sort_items(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *)) {
    if (count < 2) return;
    void *spare = memory_resize(NULL, count / 2, item_size);
    merge_sort(items, spare, count, item_size, compare);
    free(spare);
}

#include "base/vector.h"

void *vector_grow(void *items, size_t *capacity, size_t total, size_t item_size) {
    size_t doubled = MAX(*capacity * 2, 8);
    *capacity = MAX(total, doubled);
    return memory_resize(items, *capacity, item_size);
}

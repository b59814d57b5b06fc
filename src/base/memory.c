#include "base/memory.h"

#include <stdio.h>
#include <unistd.h>

void *memory_checked(void *block) {
    if (block) return block;
    fputs("error: out of memory\n", stderr);
    _exit(2);
}

void *memory_alloc(size_t count, size_t size) {
    return memory_checked(calloc(MAX(count, 1), size));
}

void *memory_resize(void *block, size_t count, size_t size) {
    size_t total;
    return memory_checked(__builtin_mul_overflow(MAX(count, 1), size, &total) ? NULL : realloc(block, total));
}

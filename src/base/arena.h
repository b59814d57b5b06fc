// Memory that is allocated piece by piece and released all at once. A zeroed Arena is ready for use.
#pragma once

#include "base/common.h"

// AddressSanitizer sees only whole blocks, unless it is told which of their bytes are in use.
#ifdef ASSAY_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

typedef struct ArenaBlock ArenaBlock;

typedef struct Arena {
    uint8_t *next, *end;
    ArenaBlock *used, *spare;
    size_t size; // bytes in the used blocks
} Arena;

enum { ARENA_ALIGNMENT = 16 };

__attribute__((returns_nonnull)) void *arena_grow(Arena *arena, size_t size);

// Memory with unspecified contents, never null, valid until the arena is reset or freed.
static inline void *arena_take(Arena *arena, size_t size) {
    size_t padded = (size + ARENA_ALIGNMENT - 1) & -(size_t)ARENA_ALIGNMENT;
    uint8_t *start = arena->next;
    if (UNLIKELY(padded >= (uintptr_t)arena->end - (uintptr_t)start))
        start = arena_grow(arena, padded);
    else
        arena->next += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}

// The same, zeroed.
static inline void *arena_alloc(Arena *arena, size_t size) {
    return memset(arena_take(arena, size), 0, size);
}

static inline void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_take(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

// Copies the items of a vector, or of any list with `items` and `count`.
#define ARENA_COPY_ITEMS(arena, list) arena_copy(arena, (const void *)(list).items, (list).count * sizeof *(list).items)

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, (count) * sizeof(Type)))

char *arena_string(Arena *arena, const char *string);
char *arena_substring(Arena *arena, const char *start, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

// Forgets every allocation and keeps the blocks, so that a warm arena never calls the allocator.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

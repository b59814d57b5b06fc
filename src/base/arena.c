#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

enum { SMALLEST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 18 };

struct ArenaBlock {
    ArenaBlock *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) uint8_t data[];
};

static ArenaBlock *take_spare(Arena *arena, size_t size) {
    for (ArenaBlock **link = &arena->spare; *link; link = &(*link)->next) {
        ArenaBlock *block = *link;
        if (block->size < size) continue;
        *link = block->next;
        return block;
    }
    return NULL;
}

void *arena_grow(Arena *arena, size_t size) {
    ArenaBlock *block = take_spare(arena, size);
    if (!block) {
        size_t doubled = MIN(MAX(arena->size, SMALLEST_BLOCK), LARGEST_BLOCK);
        size_t capacity = MAX(size, doubled);
        block = memory_resize(NULL, 1, sizeof *block + capacity);
        block->size = capacity;
        ASAN_POISON_MEMORY_REGION(block->data, capacity);
    }
    block->next = arena->used;
    arena->used = block;
    arena->size += block->size;
    arena->next = block->data + size;
    arena->end = block->data + block->size;
    return block->data;
}

char *arena_string(Arena *arena, const char *string) {
    return arena_copy(arena, string, strlen(string) + 1);
}

char *arena_substring(Arena *arena, const char *start, size_t length) {
    char *copy = arena_take(arena, length + 1);
    if (length) memcpy(copy, start, length);
    copy[length] = '\0';
    return copy;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *string = arena_take(arena, size);
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}

void arena_reset(Arena *arena) {
    while (arena->used) {
        ArenaBlock *block = arena->used;
        arena->used = block->next;
        if (block->size > LARGEST_BLOCK) {
            free(block); // made for one outsized request
            continue;
        }
        bool is_open = arena->end == block->data + block->size;
        ASAN_POISON_MEMORY_REGION(block->data, is_open ? (size_t)(arena->next - block->data) : block->size);
        block->next = arena->spare;
        arena->spare = block;
    }
    *arena = (Arena){.spare = arena->spare};
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->next;
        free(block);
    }
}

// The one path to the allocator. Running out of memory ends the program with status 2, so callers never check.
#pragma once

#include <stdlib.h>

#include "base/common.h"

// Zeroed memory for `count` items, to be released with free().
__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);

// Like realloc(): what is added is not zeroed.
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);

// Passes on what a library allocated, or ends the program if that is null.
__attribute__((returns_nonnull)) void *memory_checked(void *block);

#define NEW(Type) ((Type *)memory_alloc(1, sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)memory_alloc(count, sizeof(Type)))

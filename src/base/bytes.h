// A view of bytes that something else owns, and hexadecimal.
#pragma once

#include "base/arena.h"

typedef struct Bytes {
    const uint8_t *data; // may be null when the size is 0
    size_t size;
} Bytes;

static inline Bytes bytes_of_string(const char *string) {
    return (Bytes){(const uint8_t *)string, strlen(string)};
}

static inline bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

// What follows the first `count` bytes: nothing if there are fewer.
static inline Bytes bytes_after(Bytes bytes, size_t count) {
    return count < bytes.size ? (Bytes){bytes.data + count, bytes.size - count} : (Bytes){0};
}

static inline Bytes bytes_copy(Arena *arena, Bytes bytes) {
    return (Bytes){arena_copy(arena, bytes.data, bytes.size), bytes.size};
}

// Like memcpy(), but gives the end of the copy.
static inline void *bytes_put(void *place, const void *data, size_t size) {
    return (uint8_t *)memcpy(place, data, size) + size;
}

Bytes bytes_join(Arena *arena, Bytes first, Bytes second);

// The value of a hexadecimal digit, or -1.
int hex_digit(char character);

// Decodes an even number of digits, after an optional 0x. False if the string holds anything else.
MUST_USE bool bytes_from_hex(Arena *arena, Bytes *bytes, const char *hex);

// Lower-case digits after 0x.
char *bytes_to_hex(Arena *arena, Bytes bytes);

// As a big-endian number; 0 if there are fewer.
static inline uint32_t bytes_first_four(Bytes bytes) {
    uint32_t four = 0;
    if (bytes.size >= sizeof four) memcpy(&four, bytes.data, sizeof four);
    return __builtin_bswap32(four);
}

// Removes the first line from bytes that are not empty, and gives it without its newline.
static inline Bytes bytes_take_line(Bytes *rest) {
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    Bytes line = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = bytes_after(*rest, line.size + 1);
    return line;
}

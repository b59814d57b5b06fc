#include "base/hash.h"

uint64_t hash_bytes(const void *data, size_t size) {
    const uint8_t *next = data;
    uint64_t hash = size, chunk;
    for (; size >= sizeof chunk; size -= sizeof chunk, next += sizeof chunk) {
        memcpy(&chunk, next, sizeof chunk);
        hash = hash_mix(hash, chunk);
    }
    chunk = 0;
    if (size) memcpy(&chunk, next, size);
    return hash_mix(hash, chunk);
}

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

uint64_t hash_quickly(const void *data, size_t size) {
    const uint8_t *next = data;
    uint64_t hash = size, a, b, c, d;
    for (; size >= 4 * sizeof a; size -= 4 * sizeof a, next += 4 * sizeof a) {
        memcpy(&a, next, sizeof a);
        memcpy(&b, next + 8, sizeof b);
        memcpy(&c, next + 16, sizeof c);
        memcpy(&d, next + 24, sizeof d);
        hash = hash * 0xd6e8feb86659fd93 + (hash_fold(a ^ 0x2d358dccaa6c78a5, b ^ 0x9e3779b97f4a7c15) ^
                                            hash_fold(c ^ 0x8bb84b93962eacc9, d ^ 0x4b33a62ed433d4a3));
    }
    return hash_mix(hash, size ? hash_bytes(next, size) : 0);
}

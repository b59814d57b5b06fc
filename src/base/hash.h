// Fast 64-bit hashes for tables and feature sets. They are the same in every run, and not cryptographic.
#pragma once

#include "base/common.h"

static inline uint64_t hash_fold(uint64_t a, uint64_t b) {
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Extends a hash by one value. The order of values matters.
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    return hash_fold((hash * 0xd6e8feb86659fd93 + value) ^ 0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15);
}

uint64_t hash_bytes(const void *data, size_t size);

// Several times faster than hash_bytes(), whose values are in stored files and so cannot change.
uint64_t hash_quickly(const void *data, size_t size);

static inline uint64_t hash_string(const char *string) {
    return hash_bytes(string, strlen(string));
}

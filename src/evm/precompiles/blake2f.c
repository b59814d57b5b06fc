// BLAKE2b's compression function (RFC 7693), with the number of rounds chosen by the caller (EIP-152).
#include "evm/precompiles/functions.h"

// The rounds are big-endian, and the rest little-endian, as every processor that assay runs on is.
typedef struct __attribute__((packed)) Arguments {
    uint32_t rounds;
    uint64_t state[8], message[16], offset[2];
    uint8_t is_final;
} Arguments;

static const uint64_t INITIAL[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

static const uint8_t SCHEDULE[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4}, {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13}, {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11}, {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5}, {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

ALWAYS_INLINE uint64_t rotate_right(uint64_t value, unsigned bits) {
    return value >> bits | value << (64 - bits);
}

// Mixes two message words into one column of the 4 x 4 matrix or, with a slant of 1, into one diagonal.
ALWAYS_INLINE void mix(uint64_t matrix[16], int column, int slant, uint64_t first, uint64_t second) {
    uint64_t *a = &matrix[column], *b = &matrix[4 + (column + slant) % 4];
    uint64_t *c = &matrix[8 + (column + 2 * slant) % 4], *d = &matrix[12 + (column + 3 * slant) % 4];
    *a += *b + first;
    *d = rotate_right(*d ^ *a, 32);
    *c += *d;
    *b = rotate_right(*b ^ *c, 24);
    *a += *b + second;
    *d = rotate_right(*d ^ *a, 16);
    *c += *d;
    *b = rotate_right(*b ^ *c, 63);
}

uint64_t blake2f_gas(Bytes input, UNUSED Fork fork) {
    return input.size == sizeof(Arguments) ? limb_load(input.data) >> 32 : 0;
}

bool blake2f_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    Arguments arguments;
    if (input.size != sizeof arguments) return false;
    memcpy(&arguments, input.data, sizeof arguments);
    if (arguments.is_final > 1) return false;

    uint64_t matrix[16], message[16];
    for (int i = 0; i < 16; i++) {
        matrix[i] = i < 8 ? arguments.state[i] : INITIAL[i - 8];
        message[i] = arguments.message[i];
    }
    matrix[12] ^= arguments.offset[0];
    matrix[13] ^= arguments.offset[1];
    if (arguments.is_final) matrix[14] = ~matrix[14];

    for (uint32_t round = 0, rounds = __builtin_bswap32(arguments.rounds); round < rounds; round++) {
        const uint8_t *order = SCHEDULE[round % COUNT_OF(SCHEDULE)];
#pragma GCC unroll 8
        for (int i = 0; i < 16; i += 2) mix(matrix, i / 2 % 4, i / 8, message[order[i]], message[order[i + 1]]);
    }

    uint64_t state[8];
    for (int i = 0; i < 8; i++) state[i] = arguments.state[i] ^ matrix[i] ^ matrix[i + 8];
    *output = bytes_copy(arena, (Bytes){(const uint8_t *)state, sizeof state});
    return true;
}

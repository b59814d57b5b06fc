#include "evm/keccak.h"

enum { RATE = 136, LANES = 25, ROUNDS = 24 };

static const uint64_t ROUND_CONSTANTS[ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000, 0x000000000000808b,
    0x0000000080000001, 0x8000000080008081, 0x8000000000008009, 0x000000000000008a, 0x0000000000000088,
    0x0000000080008009, 0x000000008000000a, 0x000000008000808b, 0x800000000000008b, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static const uint8_t ROTATIONS[LANES] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                         25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

ALWAYS_INLINE uint64_t rotate(uint64_t lane, unsigned bits) {
    return lane << bits | lane >> (-bits & 63);
}

// Every loop unrolls, so that each index and rotation is a constant.
ALWAYS_INLINE void apply_round(uint64_t *restrict out, const uint64_t *restrict in, uint64_t constant) {
    uint64_t parity[5], theta[5], row[5];
#pragma GCC unroll 5
    for (int x = 0; x < 5; x++) parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
#pragma GCC unroll 5
    for (int x = 0; x < 5; x++) theta[x] = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1);
#pragma GCC unroll 5
    for (int y = 0; y < 5; y++) {
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) {
            int column = (x + 3 * y) % 5, lane = column + 5 * x;
            row[x] = rotate(in[lane] ^ theta[column], ROTATIONS[lane]);
        }
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
    }
    out[0] ^= constant;
}

ALWAYS_INLINE void apply_rounds(uint64_t state[LANES]) {
    uint64_t other[LANES];
    for (int round = 0; round < ROUNDS; round += 2) {
        apply_round(other, state, ROUND_CONSTANTS[round]);
        apply_round(state, other, ROUND_CONSTANTS[round + 1]);
    }
}

#ifdef __x86_64__
__attribute__((target("bmi,bmi2"))) static void permute_with_bmi(uint64_t state[LANES]) {
    apply_rounds(state);
}
#endif

static void absorb(uint64_t state[LANES], const uint8_t block[RATE]) {
    for (size_t i = 0; i < RATE / 8; i++) state[i] ^= __builtin_bswap64(limb_load(block + 8 * i));
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        permute_with_bmi(state);
        return;
    }
#endif
    apply_rounds(state);
}

Word keccak(Bytes input) {
    uint64_t state[LANES] = {0};
    for (; input.size >= RATE; input = bytes_after(input, RATE)) absorb(state, input.data);
    uint8_t last[RATE] = {0};
    if (input.size) memcpy(last, input.data, input.size);
    last[input.size] = 0x01;
    last[RATE - 1] |= 0x80;
    absorb(state, last);
    return word_load((const uint8_t *)state);
}

void keccak_memo_init(KeccakMemo *memo) {
    static const uint64_t zeros[8];
    keccak_fill_pair(keccak_pair_for(memo, zeros), (const uint8_t *)zeros);
}

void keccak_memo_free(KeccakMemo *memo) {
    for (size_t i = 0; i < KECCAK_TEXTS; i++) vector_free(&memo->texts[i].input);
}

static NEVER_INLINE Word keccak_of_text(KeccakMemo *memo, Bytes input) {
    if (!input.size || input.size > KECCAK_TEXT_LIMIT) return keccak(input);
    KeccakText *text = &memo->texts[hash_quickly(input.data, input.size) % KECCAK_TEXTS];
    if (!bytes_equal(input, (Bytes){text->input.items, text->input.count})) {
        vector_reserve(&text->input, input.size);
        memcpy(text->input.items, input.data, text->input.count = input.size);
        text->hash = keccak(input);
    }
    return word_copy(&text->hash);
}

NEVER_INLINE void keccak_fill_pair(KeccakPair *pair, const uint8_t *input) {
    memcpy(pair->input, input, sizeof pair->input);
    pair->hash = keccak((Bytes){input, sizeof pair->input});
}

Word keccak_memoised(KeccakMemo *memo, Bytes input) {
    return input.size == sizeof memo->pairs->input ? keccak_of_pair(memo, input.data) : keccak_of_text(memo, input);
}

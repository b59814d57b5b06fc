// Keccak-256, and a memo for the inputs that storage addressing hashes again and again.
#pragma once

#include "base/vector.h"
#include "evm/word.h"

Word keccak(Bytes input);

enum { KECCAK_PAIRS = 1 << 14, KECCAK_TEXTS = 1 << 11, KECCAK_TEXT_LIMIT = 4096 };

// The key and slot of a mapping's item.
typedef struct KeccakPair {
    uint64_t input[8]; // as it lies in memory
    Word hash;
} KeccakPair;

// Any other input up to the limit, such as an encoded struct.
typedef struct KeccakText {
    Word hash;
    VECTOR(uint8_t) input;
} KeccakText;

// Direct-mapped. An entry that is still zeroed matches no input that leads to it, so none needs a "valid" flag.
typedef struct KeccakMemo {
    KeccakPair pairs[KECCAK_PAIRS];
    KeccakText texts[KECCAK_TEXTS];
} KeccakMemo;

// The memo must be zeroed.
void keccak_memo_init(KeccakMemo *memo);
void keccak_memo_free(KeccakMemo *memo);

// keccak(), answered from the memo unless the input is over the limit.
Word keccak_memoised(KeccakMemo *memo, Bytes input);

void keccak_fill_pair(KeccakPair *pair, const uint8_t *input);

ALWAYS_INLINE KeccakPair *keccak_pair_for(KeccakMemo *memo, const uint64_t limbs[8]) {
    uint64_t index = hash_fold(limbs[3] ^ limbs[0] ^ 0x2d358dccaa6c78a5, limbs[7] ^ 0x9e3779b97f4a7c15);
    return &memo->pairs[(index ^ index >> 32) % KECCAK_PAIRS];
}

// keccak_memoised() for 64 bytes.
ALWAYS_INLINE Word keccak_of_pair(KeccakMemo *memo, const uint8_t *input) {
    uint64_t limbs[8], difference = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(limbs); i++) memcpy(&limbs[i], input + 8 * i, 8);
    KeccakPair *pair = keccak_pair_for(memo, limbs);
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(limbs); i++) difference |= pair->input[i] ^ limbs[i];
    if (UNLIKELY(difference)) keccak_fill_pair(pair, input);
    return word_copy(&pair->hash);
}

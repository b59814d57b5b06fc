// Keccak-256, and a memo for the short inputs that storage addressing hashes again and again.
#pragma once

#include "evm/word.h"

Word keccak(Bytes input);

typedef struct KeccakEntry {
    Word first, second, hash;
} KeccakEntry;

enum { KECCAK_MEMO_SIZE = 1 << 12 };

// Direct-mapped. Every entry always holds a true pair of input and hash, so none needs a "valid" flag.
typedef struct KeccakMemo {
    KeccakEntry pairs[KECCAK_MEMO_SIZE];       // inputs of 64 bytes
    KeccakEntry singles[KECCAK_MEMO_SIZE / 8]; // inputs of 32 bytes; `second` is zero
} KeccakMemo;

void keccak_memo_init(KeccakMemo *memo);

// keccak(), answered from the memo when the input is one word or two.
Word keccak_memoised(KeccakMemo *memo, Bytes input);

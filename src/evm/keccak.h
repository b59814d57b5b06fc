// Keccak-256, and a memo for the short inputs that storage addressing hashes again and again.
#pragma once

#include "evm/word.h"

Word keccak(Bytes input);

enum { KECCAK_PAIRS = 1 << 12, KECCAK_TEXTS = 1 << 9, KECCAK_TEXT_LIMIT = 7 * WORD_SIZE };

// The key and slot of a mapping's item.
typedef struct KeccakPair {
    Word first, second, hash;
} KeccakPair;

// Any other short input, such as an encoded struct.
typedef struct KeccakText {
    Word hash;
    size_t size;
    uint8_t data[KECCAK_TEXT_LIMIT];
} KeccakText;

// Direct-mapped. Every entry always holds a true input and hash, so none needs a "valid" flag.
typedef struct KeccakMemo {
    KeccakPair pairs[KECCAK_PAIRS];
    KeccakText texts[KECCAK_TEXTS];
} KeccakMemo;

void keccak_memo_init(KeccakMemo *memo);

// keccak(), answered from the memo when the input is short.
Word keccak_memoised(KeccakMemo *memo, Bytes input);

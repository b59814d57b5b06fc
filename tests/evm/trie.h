// The root hash of a Merkle-Patricia trie whose keys are hashed, as those of Ethereum's accounts and storage are.
#pragma once

#include "base/vector.h"
#include "evm/word.h"

typedef struct TrieLeaf {
    Word path;
    Bytes value;
} TrieLeaf;

// A zeroed Trie is empty.
typedef VECTOR(TrieLeaf) Trie;

// The key is the word's last `key_size` bytes, and must be new. The value is not copied.
void trie_add(Trie *trie, Word key, size_t key_size, Bytes value);

// Returns the root hash, and frees the trie. The arena is for scratch space.
Word trie_finish(Arena *arena, Trie *trie);

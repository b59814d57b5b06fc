#include "trie.h"

#include "evm/keccak.h"
#include "evm/rlp.h"

enum { PATH_NIBBLES = 2 * WORD_SIZE, ODD_FLAG = 0x10, LEAF_FLAG = 0x20 };

void trie_add(Trie *trie, Word key, size_t key_size, Bytes value) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, key);
    vector_push(trie, (TrieLeaf){keccak((Bytes){bytes + WORD_SIZE - key_size, key_size}), value});
}

static uint8_t nibble_at(const TrieLeaf *leaf, unsigned depth) {
    return word_shr(leaf->path, 4 * (uint64_t)(PATH_NIBBLES - 1 - depth)).limb[0] & 15;
}

// Adds the nibbles in [from, to), in the hex-prefix encoding.
static void add_path(Text *items, const TrieLeaf *leaf, unsigned from, unsigned to) {
    uint8_t packed[1 + WORD_SIZE] = {to == PATH_NIBBLES ? LEAF_FLAG : 0};
    size_t size = 1;
    if ((to - from) % 2) packed[0] |= ODD_FLAG | nibble_at(leaf, from++);
    for (; from < to; from += 2) packed[size++] = (uint8_t)(nibble_at(leaf, from) << 4 | nibble_at(leaf, from + 1));
    rlp_add_bytes(items, (Bytes){packed, size});
}

// A node shorter than a hash stands in its parent as it is.
static void add_child(Text *items, Bytes node) {
    if (node.size < WORD_SIZE)
        text_append(items, node.data, node.size);
    else
        rlp_add_fixed(items, keccak(node), WORD_SIZE);
}

// The node above sorted leaves whose paths agree up to `depth`.
static Bytes encode_node(Arena *arena, const TrieLeaf *leaves, size_t count, unsigned depth) {
    if (!count) return (Bytes){(const uint8_t *)"\x80", 1}; // the empty string
    unsigned fork = depth;
    while (fork < PATH_NIBBLES && nibble_at(leaves, fork) == nibble_at(leaves + count - 1, fork)) fork++;
    Text items = {0};
    if (count == 1) {
        add_path(&items, leaves, depth, PATH_NIBBLES);
        rlp_add_bytes(&items, leaves->value);
    } else if (fork > depth) {
        add_path(&items, leaves, depth, fork);
        add_child(&items, encode_node(arena, leaves, count, fork));
    } else {
        for (size_t nibble = 0, start = 0, end = 0; nibble < 16; nibble++, start = end) {
            while (end < count && nibble_at(leaves + end, depth) == nibble) end++;
            add_child(&items, encode_node(arena, leaves + start, end - start, depth + 1));
        }
        rlp_add_bytes(&items, (Bytes){0}); // paths are of one length, so none ends at a branch
    }
    return rlp_finish_list(arena, &items);
}

static int compare_paths(const void *first, const void *second) {
    const TrieLeaf *a = first, *b = second;
    return word_less(b->path, a->path) - word_less(a->path, b->path);
}

Word trie_finish(Arena *arena, Trie *trie) {
    if (trie->count) qsort(trie->items, trie->count, sizeof *trie->items, compare_paths);
    Word root = keccak(encode_node(arena, trie->items, trie->count, 0));
    vector_free(trie);
    return root;
}

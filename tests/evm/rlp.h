// Writing RLP, Ethereum's serialisation. Each function adds one item to a buffer.
#pragma once

#include "base/text.h"
#include "evm/word.h"

void rlp_add_bytes(Text *out, Bytes bytes);

// Without leading zeros.
void rlp_add_number(Text *out, Word number);

// The word's last `size` bytes: a hash or an address.
void rlp_add_fixed(Text *out, Word word, size_t size);

// Wraps items in a list, and frees their buffer.
void rlp_add_list(Text *out, Text *items);

// The same, as an encoding of its own.
Bytes rlp_finish_list(Arena *arena, Text *items);

// Moves the buffer's contents into the arena.
Bytes rlp_finish(Arena *arena, Text *out);

// RLP, Ethereum's serialisation.
#pragma once

#include "base/text.h"
#include "evm/word.h"

// Writing. Each function adds one item to a buffer.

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

// Reading, of canonical encodings only. After a fault every read gives nothing, so one check at the end will do.

typedef struct RlpReader {
    Bytes rest;
    const char **fault; // the first, in forge's words; shared with the readers of inner lists
} RlpReader;

void rlp_fail(RlpReader *reader, const char *fault);

static inline bool rlp_has_more(const RlpReader *reader) {
    return reader->rest.size && !*reader->fault;
}

bool rlp_is_list_next(const RlpReader *reader);

// Of the items that are left, as far as they can be read.
size_t rlp_count(RlpReader reader);

// Each takes the next item. A number has at most `size` bytes, and a fixed one exactly so many.
Bytes rlp_read_bytes(RlpReader *reader);
Word rlp_read_number(RlpReader *reader, size_t size);
Word rlp_read_fixed(RlpReader *reader, size_t size);
const Word *rlp_read_hashes(Arena *arena, RlpReader *reader, size_t *count);

// Takes a list, and gives a reader of its items. Leaving is a fault if any is left.
RlpReader rlp_enter(RlpReader *reader);
void rlp_leave(RlpReader *list);

#include "rlp.h"

enum { STRING_TAG = 0x80, LIST_TAG = 0xc0, LONGEST_SHORT_FORM = 55 };

static Bytes last_bytes(uint8_t buffer[WORD_SIZE], Word word, size_t size) {
    word_store(buffer, word);
    return (Bytes){buffer + WORD_SIZE - size, size};
}

static size_t byte_length(Word number) {
    return (word_bit_length(number) + 7) / 8;
}

static void add_tagged(Text *out, uint8_t tag, Bytes payload) {
    uint8_t buffer[WORD_SIZE];
    Word size = word_of(payload.size);
    Bytes long_size = last_bytes(buffer, size, payload.size > LONGEST_SHORT_FORM ? byte_length(size) : 0);
    uint8_t first = (uint8_t)(tag + (long_size.size ? LONGEST_SHORT_FORM + long_size.size : payload.size));
    text_append(out, &first, 1);
    text_append(out, long_size.data, long_size.size);
    text_append(out, payload.data, payload.size);
}

void rlp_add_bytes(Text *out, Bytes bytes) {
    if (bytes.size == 1 && bytes.data[0] < STRING_TAG)
        text_append(out, bytes.data, 1);
    else
        add_tagged(out, STRING_TAG, bytes);
}

void rlp_add_number(Text *out, Word number) {
    rlp_add_fixed(out, number, byte_length(number));
}

void rlp_add_fixed(Text *out, Word word, size_t size) {
    uint8_t buffer[WORD_SIZE];
    rlp_add_bytes(out, last_bytes(buffer, word, size));
}

void rlp_add_list(Text *out, Text *items) {
    add_tagged(out, LIST_TAG, text_bytes(items));
    text_free(items);
}

Bytes rlp_finish_list(Arena *arena, Text *items) {
    Text list = {0};
    rlp_add_list(&list, items);
    return rlp_finish(arena, &list);
}

Bytes rlp_finish(Arena *arena, Text *out) {
    Bytes bytes = bytes_copy(arena, text_bytes(out));
    text_free(out);
    return bytes;
}

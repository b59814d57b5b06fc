#include "evm/rlp.h"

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

void rlp_fail(RlpReader *reader, const char *fault) {
    if (!*reader->fault) *reader->fault = fault;
}

bool rlp_is_list_next(const RlpReader *reader) {
    return reader->rest.size && *reader->rest.data >= LIST_TAG;
}

// Takes the next item, and gives its contents.
static Bytes take(RlpReader *reader) {
    if (!reader->rest.size) rlp_fail(reader, "input too short");
    if (*reader->fault) return (Bytes){0};
    uint8_t first = *reader->rest.data;
    Bytes rest = bytes_after(reader->rest, first >= STRING_TAG);
    uint64_t size = first < STRING_TAG ? 1 : first - (first < LIST_TAG ? STRING_TAG : LIST_TAG);
    if (size > LONGEST_SHORT_FORM && size - LONGEST_SHORT_FORM <= rest.size) {
        Bytes digits = {rest.data, size - LONGEST_SHORT_FORM};
        size = word_of_bytes(digits).limb[0];
        rest = bytes_after(rest, digits.size);
        if (!*digits.data) rlp_fail(reader, "leading zero");
        if (size <= LONGEST_SHORT_FORM) rlp_fail(reader, "non-canonical size");
    }
    if (size > rest.size) rlp_fail(reader, "input too short");
    if (first == STRING_TAG + 1 && rest.size && *rest.data < STRING_TAG) rlp_fail(reader, "non-canonical single byte");
    if (*reader->fault) return (Bytes){0};
    reader->rest = bytes_after(rest, size);
    return (Bytes){rest.data, size};
}

size_t rlp_count(RlpReader reader) {
    const char *fault = *reader.fault;
    reader.fault = &fault;
    size_t count = 0;
    for (; rlp_has_more(&reader); count++) take(&reader);
    return count;
}

Bytes rlp_read_bytes(RlpReader *reader) {
    bool is_list = rlp_is_list_next(reader);
    Bytes contents = take(reader);
    if (is_list) rlp_fail(reader, "unexpected list");
    return is_list ? (Bytes){0} : contents;
}

Word rlp_read_number(RlpReader *reader, size_t size) {
    Bytes digits = rlp_read_bytes(reader);
    if (digits.size > size) rlp_fail(reader, "overflow");
    if (digits.size && !*digits.data) rlp_fail(reader, "leading zero");
    return *reader->fault ? word_of(0) : word_of_bytes(digits);
}

Word rlp_read_fixed(RlpReader *reader, size_t size) {
    Bytes digits = rlp_read_bytes(reader);
    if (digits.size != size) rlp_fail(reader, "unexpected length");
    return *reader->fault ? word_of(0) : word_of_bytes(digits);
}

const Word *rlp_read_hashes(Arena *arena, RlpReader *reader, size_t *count) {
    RlpReader list = rlp_enter(reader);
    Word *hashes = ARENA_ARRAY(arena, Word, list.rest.size / (1 + WORD_SIZE) + 1);
    for (*count = 0; rlp_has_more(&list);) hashes[(*count)++] = rlp_read_fixed(&list, WORD_SIZE);
    return hashes;
}

RlpReader rlp_enter(RlpReader *reader) {
    bool is_list = rlp_is_list_next(reader);
    Bytes contents = take(reader);
    if (!is_list) rlp_fail(reader, "unexpected string");
    return (RlpReader){contents, reader->fault};
}

void rlp_leave(RlpReader *list) {
    if (list->rest.size) rlp_fail(list, "unexpected length");
}

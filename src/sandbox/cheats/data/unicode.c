#include "sandbox/cheats/data/unicode.h"

#include <unictype.h>
#include <unistr.h>

// Of the invalid sequence that the bytes start with: as many of them as could start a valid one, or else one.
static size_t invalid_size(Bytes bytes) {
    uint8_t lead = bytes.data[0];
    size_t longest = lead < 0xe0 || lead > 0xf4 ? 1 : lead < 0xf0 ? 2 : 3, size = 1;
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (; size < MIN(longest, bytes.size) && bytes.data[size] >= low && bytes.data[size] <= high; size++)
        low = 0x80, high = 0xbf;
    return size;
}

Bytes unicode_repaired(Arena *arena, Bytes bytes) {
    Text text = {0};
    for (const uint8_t *invalid; bytes.size && (invalid = u8_check(bytes.data, bytes.size));) {
        size_t valid = (size_t)(invalid - bytes.data);
        text_append(&text, bytes.data, valid);
        text_add(&text, "\xef\xbf\xbd");
        bytes = bytes_after(bytes, valid + invalid_size((Bytes){invalid, bytes.size - valid}));
    }
    uint8_t *copy = arena_take(arena, text.length + bytes.size + 1);
    Bytes repaired = {copy, text.length + bytes.size};
    if (text.length) memcpy(copy, text.data, text.length);
    if (bytes.size) memcpy(copy + text.length, bytes.data, bytes.size);
    copy[repaired.size] = '\0';
    text_free(&text);
    return repaired;
}

Bytes unicode_trim_end(Bytes text) {
    ucs4_t character;
    for (const uint8_t *last; text.size && (last = u8_prev(&character, text.data + text.size, text.data)) &&
                              uc_is_property_white_space(character);)
        text.size = (size_t)(last - text.data);
    return text;
}

Bytes unicode_trim(Bytes text) {
    while (text.size) {
        ucs4_t character;
        size_t size = (size_t)u8_mbtouc(&character, text.data, text.size);
        if (!uc_is_property_white_space(character)) break;
        text = (Bytes){text.data + size, text.size - size};
    }
    return unicode_trim_end(text);
}

static bool is_shown_as_it_is(ucs4_t character) {
    return character == ' ' || !(uc_is_general_category_withtable(character, UC_CATEGORY_MASK_C | UC_CATEGORY_MASK_Z) ||
                                 uc_is_property_grapheme_extend(character));
}

const char *unicode_quoted(Arena *arena, Bytes bytes) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt0"; // the last stands for the NUL
    Text text = {0};
    text_add(&text, "\"");
    for (size_t size; bytes.size; bytes = bytes_after(bytes, size)) {
        ucs4_t character;
        size = (size_t)u8_mbtouc(&character, bytes.data, bytes.size);
        const char *special = memchr(escaped, bytes.data[0], sizeof escaped);
        if (special)
            text_printf(&text, "\\%c", letters[special - escaped]);
        else if (is_shown_as_it_is(character))
            text_append(&text, bytes.data, size);
        else
            text_printf(&text, "\\u{%x}", character);
    }
    text_add(&text, "\"");
    return text_finish(&text, arena);
}

bool splitter_next(Splitter *splitter, Bytes *part) {
    if (splitter->has_ended) return false;
    Bytes rest = *part = splitter->rest, separator = splitter->separator;
    if (!separator.size) {
        ucs4_t character;
        part->size = splitter->has_begun && rest.size ? (size_t)u8_mbtouc(&character, rest.data, rest.size) : 0;
        splitter->has_ended = splitter->has_begun && !rest.size;
    } else {
        const uint8_t *end = rest.size ? memmem(rest.data, rest.size, separator.data, separator.size) : NULL;
        if (end) part->size = (size_t)(end - rest.data);
        splitter->has_ended = !end;
    }
    splitter->has_begun = true;
    splitter->rest = bytes_after(rest, part->size + separator.size);
    return true;
}

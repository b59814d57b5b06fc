#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/vector.h"

static char *extend(Text *text, size_t length) {
    size_t needed = text->length + length + 1;
    if (needed > text->capacity) text->data = vector_grow(text->data, &text->capacity, needed, 1);
    text->length += length;
    text->data[text->length] = '\0';
    return text->data + text->length - length;
}

void text_append(Text *text, const void *data, size_t length) {
    char *end = extend(text, length);
    if (length) memcpy(end, data, length);
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    vsnprintf(extend(text, length), length + 1, format, arguments);
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

// The length of the UTF-8 character that starts the bytes, or 0.
static size_t read_character(uint32_t *point, Bytes bytes) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t first = bytes.data[0];
    *point = first;
    if (first < 0x80) return 1;
    size_t length = first >= 0xf8 ? 0 : first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 0;
    if (!length || length > bytes.size) return 0;
    *point &= 0x7f >> length;
    for (size_t i = 1; i < length; i++) {
        if (bytes.data[i] >> 6 != 2) return 0;
        *point = *point << 6 | (bytes.data[i] & 0x3f);
    }
    return *point < smallest[length] || *point > 0x10ffff || *point >> 11 == 0x1b ? 0 : length;
}

size_t utf8_valid_size(Bytes bytes) {
    size_t size = 0;
    uint32_t point;
    for (size_t length = 1; length && size < bytes.size; size += length)
        length = bytes.data[size] < 0x80 ? 1 : read_character(&point, bytes_after(bytes, size));
    return size;
}

// The length of the harmless character that starts the bytes, or 0.
static size_t printable_length(Bytes bytes) {
    uint32_t point;
    size_t length = read_character(&point, bytes);
    bool controls = point < ' ' || (point >= 0x7f && point < 0xa0) || point >> 1 == 0x7fff;
    bool reorders = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return controls || reorders ? 0 : length;
}

void text_add_escaped(Text *text, Bytes bytes, const char *quoted) {
    while (bytes.size) {
        size_t length = printable_length(bytes);
        if (length == 1 && strchr(quoted, bytes.data[0])) text_add(text, "\\");
        if (length)
            text_append(text, bytes.data, length);
        else
            text_printf(text, "\\x%02x", bytes.data[0]);
        bytes = bytes_after(bytes, MAX(length, 1));
    }
}

char *text_finish(Text *text, Arena *arena) {
    char *string = arena_substring(arena, text->data, text->length);
    text_free(text);
    return string;
}

void text_clear(Text *text) {
    text->length = 0;
    if (text->data) text->data[0] = '\0';
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

bool is_in_identifier(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

char *string_last_within(const char *string, char character, size_t length) {
    while (length--)
        if (string[length] == character) return (char *)string + length;
    return NULL;
}

int string_compare_naturally(const char *a, const char *b) {
    static const char DIGITS[] = "0123456789";
    size_t same = 0;
    while (a[same] && a[same] == b[same]) same++;
    size_t digits_a = strspn(a + same, DIGITS), digits_b = strspn(b + same, DIGITS);
    bool are_numbers = (digits_a && digits_b) || (same && strchr(DIGITS, a[same - 1]));
    if (are_numbers && digits_a != digits_b) return digits_a < digits_b ? -1 : 1;
    return strcmp(a + same, b + same);
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && string_equal(string + length - suffix_length, suffix);
}

bool string_ends_with_any_case(const char *string, const char *suffix) {
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(string + length - suffix_length, suffix) == 0;
}

size_t string_line_at(const char *string, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset; i++) line += string[i] == '\n';
    return line;
}

bool strings_contain(Strings strings, const char *string) {
    FOR_EACH (item, &strings)
        if (string_equal(*item, string)) return true;
    return false;
}

char *string_clip(Arena *arena, const char *string, size_t limit) {
    size_t length = strnlen(string, limit);
    while (length && ((uint8_t)string[length] & 0xc0) == 0x80) length--;
    return arena_substring(arena, string, length);
}

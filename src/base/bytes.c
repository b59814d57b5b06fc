#include "base/bytes.h"

Bytes bytes_join(Arena *arena, Bytes first, Bytes second) {
    uint8_t *data = arena_take(arena, first.size + second.size);
    if (first.size) memcpy(data, first.data, first.size);
    if (second.size) memcpy(data + first.size, second.data, second.size);
    return (Bytes){data, first.size + second.size};
}

int hex_digit(char character) {
    if (character >= '0' && character <= '9') return character - '0';
    if (character >= 'a' && character <= 'f') return character - 'a' + 10;
    if (character >= 'A' && character <= 'F') return character - 'A' + 10;
    return -1;
}

bool bytes_from_hex(Arena *arena, Bytes *bytes, const char *hex) {
    if (hex[0] == '0' && (hex[1] == 'x' || hex[1] == 'X')) hex += 2;
    size_t digits = strlen(hex);
    if (digits % 2) return false;
    uint8_t *data = arena_take(arena, digits / 2);
    for (size_t i = 0; i < digits; i += 2) {
        int high = hex_digit(hex[i]), low = hex_digit(hex[i + 1]);
        if (high < 0 || low < 0) return false;
        data[i / 2] = (uint8_t)(high << 4 | low);
    }
    *bytes = (Bytes){data, digits / 2};
    return true;
}

char *bytes_to_hex(Arena *arena, Bytes bytes) {
    static const char digits[] = "0123456789abcdef";
    char *hex = arena_take(arena, 2 * bytes.size + 3), *next = stpcpy(hex, "0x");
    for (size_t i = 0; i < bytes.size; i++) {
        *next++ = digits[bytes.data[i] >> 4];
        *next++ = digits[bytes.data[i] & 15];
    }
    *next = '\0';
    return hex;
}

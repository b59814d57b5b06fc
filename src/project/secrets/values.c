#include "project/secrets/values.h"

#include <ctype.h>
#include <strings.h>

#include "base/file.h"

// The least length of a secret, in characters or in significant digits.
enum { NAMED_LENGTH = 6, MIXED_LENGTH = 8, TEXT_LENGTH = 12, NUMBER_LENGTH = 15 };

bool value_next_part(const char *value, Bytes *part) {
    const char *start = part->data ? (const char *)part->data + part->size : value, *end;
    while (*start && !isalnum((unsigned char)*start)) start++;
    for (end = start; isalnum((unsigned char)*end);) end++;
    *part = (Bytes){(const uint8_t *)start, (size_t)(end - start)};
    return part->size;
}

static char *string_of(Arena *arena, Bytes bytes) {
    return arena_substring(arena, (const char *)bytes.data, bytes.size);
}

bool is_mostly_padding(Bytes bytes) {
    size_t count = 0;
    for (size_t i = 0; i < bytes.size; i++)
        count += bytes.data[i] == 0 || bytes.data[i] == 0xff || bytes.data[i] == '0' || bytes.data[i] == 'f';
    return 2 * count >= bytes.size;
}

bool name_suggests_secret(const char *variable) {
    static const char *const endings[] = {"KEY", "KEYS",     "SECRET",     "PASS",    "PASSWORD", "PASSPHRASE",
                                          "PK",  "MNEMONIC", "CREDENTIAL", "PRIVATE", "PIN"};
    Arena arena = {0};
    bool found = false;
    for (Bytes part = {0}; value_next_part(variable, &part);) {
        char *word = string_of(&arena, part);
        word[strcspn(word, "0123456789")] = '\0';
        for (size_t i = 0; i < COUNT_OF(endings); i++) found |= string_ends_with_any_case(word, endings[i]);
    }
    arena_free(&arena);
    return found;
}

// A key is a number of a word's size with or without 0x, as vm.envBytes32() takes it.
static bool parse_number(Arena *arena, Word *number, const char *part) {
    return word_parse(number, part) ||
           (strlen(part) == 2 * (size_t)WORD_SIZE && word_parse(number, arena_printf(arena, "0x%s", part)));
}

static bool is_address(const char *part) {
    return string_starts_with(part, "0x") && strlen(part) == 2 + 2 * (size_t)ADDRESS_SIZE;
}

// Few digits say all of an amount, in decimal or in binary.
static bool is_ordinary(Word number, const char *part, bool is_named) {
    size_t least = is_named ? NAMED_LENGTH : NUMBER_LENGTH, telling = 0;
    WordText decimal = word_decimal(number), hex = word_hex(number, 1);
    size_t significant = strlen(decimal.text);
    while (significant && decimal.text[significant - 1] == '0') significant--;
    for (const char *digit = hex.text + 2; *digit; digit++) telling += *digit != '0' && *digit != 'f';
    return significant < least || telling < least / 2 || (is_address(part) && !is_named);
}

// A flag, a unit, or a number such as 5e18.
static bool is_plain_word(const char *part) {
    static const char *const words[] = {"true", "false", "wei", "gwei", "ether"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(part, words[i]) == 0) return true;
    size_t digits = strspn(part, "0123456789");
    return digits && part[digits] == 'e' && strlen(part + digits) <= 3 && isdigit((unsigned char)part[digits + 1]);
}

bool value_may_be_secret(const char *variable, const char *value) {
    size_t length = strlen(value);
    if (length < NAMED_LENGTH || (*value == '/' && file_exists(value))) return false;
    bool is_named = name_suggests_secret(variable), has_key = false,
         has_text = utf8_valid_size(bytes_of_string(value)) != length;
    Arena arena = {0};
    for (const char *at = value; *at; at++) has_text |= !isalnum((unsigned char)*at) && !strchr(" ,.-[]", *at);
    for (Bytes part = {0}; value_next_part(value, &part);) {
        const char *text = string_of(&arena, part);
        Word number;
        if (parse_number(&arena, &number, text))
            has_key |= !is_ordinary(number, text, is_named);
        else
            has_text |= !is_plain_word(text);
    }
    arena_free(&arena);
    bool is_mixed = strpbrk(value, "0123456789");
    return has_key || (has_text && (is_named || length >= (is_mixed ? MIXED_LENGTH : TEXT_LENGTH)));
}

bool part_may_be_secret(const Secret *secret) {
    Arena arena = {0};
    const char *text = string_of(&arena, secret->spelling);
    Word number;
    bool is_number = parse_number(&arena, &number, text);
    bool may_be = is_number ? !is_ordinary(number, text, name_suggests_secret(secret->variable))
                            : secret->spelling.size >= TEXT_LENGTH;
    // The bytes of a number with 0x are those at the end of its word.
    if (secret->form == FORM_BYTES && is_number && (string_starts_with(text, "0x") || text[strspn(text, "0123456789")]))
        may_be = false;
    arena_free(&arena);
    return may_be;
}

bool secret_resolve(Arena *arena, Secret *secret) {
    secret->bytes = secret->spelling = bytes_of_string(secret->value);
    if (secret->form == FORM_TEXT) return true;
    secret->spelling = (Bytes){0};
    for (uint32_t i = 0; i <= secret->part; i++)
        if (!value_next_part(secret->value, &secret->spelling)) return false;
    const char *text = string_of(arena, secret->spelling);
    if (secret->form == FORM_BYTES) return bytes_from_hex(arena, &secret->bytes, text);
    Word number;
    if (!parse_number(arena, &number, text)) return false;
    if (secret->form == FORM_NUMBER) {
        uint8_t *word = arena_take(arena, WORD_SIZE);
        word_store(word, number);
        secret->bytes = (Bytes){word, WORD_SIZE};
    } else {
        WordText digits = secret->form == FORM_DECIMAL ? word_decimal(number) : word_hex(number, 2 * WORD_SIZE);
        secret->bytes = bytes_of_string(arena_string(arena, digits.text));
    }
    return true;
}

#include "abi/scan.h"

#include <ctype.h>
#include <strings.h>

enum { DIGIT_LIMIT = 78, EXPONENT_LIMIT = 256 };

static void skip_blanks(const char **text) {
    while (isspace((unsigned char)**text)) ++*text;
}

static bool accept(const char **text, const char *word) {
    skip_blanks(text);
    if (strncasecmp(*text, word, strlen(word)) != 0) return false;
    *text += strlen(word);
    return true;
}

static bool multiply(Word *number, Word factor, uint64_t times) {
    if (times > EXPONENT_LIMIT) return false;
    while (times--)
        if (word_mul_wraps(number, *number, factor)) return false;
    return true;
}

static uint64_t scan_unit(const char **text) {
    static const struct {
        const char *name;
        uint64_t factor;
    } units[] = {{"ether", 1000000000000000000},
                 {"eth", 1000000000000000000},
                 {"gwei", 1000000000},
                 {"wei", 1},
                 {"second", 1},
                 {"minute", 60},
                 {"hour", 3600},
                 {"day", 86400},
                 {"week", 604800},
                 {"year", 31536000}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!accept(text, units[i].name)) continue;
        accept(text, "s");
        return units[i].factor;
    }
    return 1;
}

// Adds digits to the end of the number. Returns how many, or -1 if it overflows.
static int scan_digits(const char **text, Word *number, int base) {
    int count = 0;
    for (int digit; **text == '_' || ((digit = hex_digit(**text)) >= 0 && digit < base); ++*text) {
        if (**text == '_') continue;
        if (!multiply(number, word_of((uint64_t)base), 1) || word_add_wraps(number, *number, word_of((uint64_t)digit)))
            return -1;
        if (++count > DIGIT_LIMIT) return -1;
    }
    return count;
}

static bool scan_literal(const char **text, Word *number) {
    Word exponent = *number = word_of(0), scale = word_of(1);
    if (accept(text, "0x")) return scan_digits(text, number, 16) > 0;
    if (scan_digits(text, number, 10) <= 0) return false;
    int decimals = accept(text, ".") ? scan_digits(text, number, 10) : 0;
    if (tolower((unsigned char)**text) == 'e' && (isdigit((unsigned char)(*text)[1]) || (*text)[1] == '+')) {
        *text += 1 + ((*text)[1] == '+');
        if (scan_digits(text, &exponent, 10) <= 0) return false;
    }
    if (decimals < 0 || !multiply(&scale, word_of(10), (uint64_t)decimals) ||
        !multiply(number, word_of(10), word_clamp(exponent)) || !multiply(number, word_of(scan_unit(text)), 1) ||
        !word_is_zero(word_mod(*number, scale)))
        return false;
    *number = word_div(*number, scale);
    return true;
}

// A power may wrap, so that 2**256 - 1 can be written.
static bool scan_term(const char **text, Word *number) {
    Word operand;
    if (!scan_literal(text, number)) return false;
    if (accept(text, "**") || accept(text, "^")) {
        if (!scan_literal(text, &operand) || word_clamp(operand) > EXPONENT_LIMIT) return false;
        *number = word_exp(*number, operand);
    }
    return !accept(text, "*") || (scan_term(text, &operand) && multiply(number, operand, 1));
}

// "type(int8).min", after its "type(".
static bool scan_bound(const char **text, Word *number) {
    bool is_signed = !accept(text, "u");
    Word width = word_of(0);
    if (!accept(text, "int") || scan_digits(text, &width, 10) < 0 || word_clamp(width) > WORD_BITS) return false;
    *number = word_mask((word_is_zero(width) ? WORD_BITS : (unsigned)word_clamp(width)) - is_signed);
    if (accept(text, ").max")) return true;
    *number = is_signed ? word_not(*number) : word_of(0);
    return accept(text, ").min");
}

bool abi_scan_number(Word *number, const char *text) {
    enum { LENGTH_LIMIT = 256 };
    if (strlen(text) > LENGTH_LIMIT) return false;
    bool is_negative = accept(&text, "-");
    bool is_bracketed = accept(&text, "(");
    if (!(accept(&text, "type(") ? scan_bound(&text, number) : scan_term(&text, number))) return false;
    if (is_negative && !is_bracketed) *number = word_negate(*number);
    for (bool adds; (adds = accept(&text, "+")) || accept(&text, "-");) {
        Word term;
        if (!scan_term(&text, &term)) return false;
        *number = adds ? word_add(*number, term) : word_sub(*number, term);
    }
    if (is_negative && is_bracketed) *number = word_negate(*number);
    return (!is_bracketed || accept(&text, ")")) && !*text;
}

typedef struct Scanner {
    Arena *arena;
    const char *next;
    AbiDirectory directory;
    Error *error;
} Scanner;

// What is between quotes, with its escapes undone.
static Bytes scan_quoted(Scanner *s) {
    char quote = *s->next++;
    Text text = {0};
    while (*s->next && *s->next != quote) {
        char character = *s->next++;
        if (character == '\\' && *s->next == 'x' && hex_digit(s->next[1]) >= 0 && hex_digit(s->next[2]) >= 0) {
            character = (char)(hex_digit(s->next[1]) << 4 | hex_digit(s->next[2]));
            s->next += 3;
        } else if (character == '\\' && *s->next) {
            character = *s->next++;
        }
        text_append(&text, &character, 1);
    }
    s->next += *s->next != '\0';
    size_t size = text.length;
    return (Bytes){(const uint8_t *)text_finish(&text, s->arena), size};
}

// Up to the comma or bracket that ends it, or the end of the text. It is followed by a NUL.
static Bytes scan_token(Scanner *s, bool is_nested) {
    skip_blanks(&s->next);
    if (*s->next == '"' || *s->next == '\'') return scan_quoted(s);
    const char *start = s->next, *end;
    for (int depth = 0; *s->next && (depth || !is_nested || !strchr(",)]}", *s->next));) {
        depth += (*s->next == '(') - (*s->next == ')');
        if (depth && *s->next == '"')
            scan_quoted(s);
        else
            s->next++;
    }
    for (end = s->next; end > start && isspace((unsigned char)end[-1]);) end--;
    return bytes_of_string(arena_substring(s->arena, start, (size_t)(end - start)));
}

// Hexadecimal after 0x, and otherwise the text itself.
static bool read_bytes(Scanner *s, Bytes *bytes, Bytes token) {
    *bytes = token;
    return !string_starts_with((const char *)token.data, "0x") ||
           bytes_from_hex(s->arena, bytes, (const char *)token.data);
}

static bool read_address(Scanner *s, Address *address, const char *text) {
    if (s->directory.find && s->directory.find(s->directory.context, text, address)) return true;
    const char *inner = text;
    if (!accept(&inner, "address(") || !string_ends_with(inner, ")")) return abi_scan_number(address, text);
    const char *bare = arena_substring(s->arena, inner, strlen(inner) - 1);
    return (s->directory.find && s->directory.find(s->directory.context, bare, address)) ||
           abi_scan_number(address, bare);
}

// A number, unless it is whole bytes in hexadecimal: "1" is bytes32(uint256(1)), as a Solidity test would have it.
static bool read_fixed_bytes(Scanner *s, Word *word, const AbiType *type, Bytes token) {
    const char *text = (const char *)token.data;
    Bytes bytes;
    if (!(string_starts_with(text, "0x") && token.size % 2 == 0) && abi_scan_number(word, text)) {
        bool fits = word_bit_length(*word) <= type->bits;
        *word = word_shl(*word, WORD_BITS - type->bits);
        return fits;
    }
    if (!read_bytes(s, &bytes, token)) return false;
    *word = word_at(bytes, 0);
    return bytes.size <= type->bits / 8;
}

static bool read_member(const Scanner *s, Word *word, const AbiType *type, const char *text) {
    AbiNames names = s->directory.names;
    if (!names.member || !string_starts_with(type->internal_type, "enum ")) return false;
    const char *dot = strrchr(text, '.'), *member;
    for (*word = word_of(0); (member = names.member(names.context, type, *word)); word->limb[0]++)
        if (strcasecmp(member, dot ? dot + 1 : text) == 0) return true;
    return false;
}

static bool read_scalar(Scanner *s, Word *word, const AbiType *type, Bytes token) {
    const char *text = (const char *)token.data;
    switch (type->kind) {
    case ABI_ADDRESS: return read_address(s, word, text);
    case ABI_BOOL:
        *word = word_of(strcasecmp(text, "true") == 0);
        return !word_is_zero(*word) || strcasecmp(text, "false") == 0 || abi_scan_number(word, text);
    case ABI_FIXED_BYTES: return read_fixed_bytes(s, word, type, token);
    case ABI_INT: return abi_scan_number(word, text);
    default: return (*text != '-' && abi_scan_number(word, text)) || read_member(s, word, type, text);
    }
}

static bool scan_value(Scanner *s, AbiValue *value, const AbiType *type, bool is_nested);

// The field whose name comes next, or else the one whose turn it is.
static size_t scan_field_name(Scanner *s, const AbiType *tuple, size_t turn) {
    for (size_t i = 0; i < tuple->count; i++) {
        const char *next = s->next;
        accept(&next, "\"");
        if (!*tuple->items[i].name || !accept(&next, tuple->items[i].name)) continue;
        accept(&next, "\"");
        if (!accept(&next, ":")) continue;
        s->next = next;
        return i;
    }
    return turn;
}

static bool scan_items(Scanner *s, AbiValue *value, const AbiType *type) {
    static const char openers[] = "[({", *const closers[] = {"]", ")", "}"};
    skip_blanks(&s->next);
    const char *opener = *s->next ? strchr(openers, *s->next++) : NULL;
    if (!opener) return FAIL(s->error, "a %s goes in brackets", type->canonical);
    // Each item takes at least a character.
    size_t room = type->kind == ABI_ARRAY ? 0 : strnlen(s->next, type->count);
    value->items = ARENA_ARRAY(s->arena, AbiValue, room);
    for (; !accept(&s->next, closers[opener - openers]); value->count++) {
        if (type->kind == ABI_ARRAY && value->count == room) {
            room = 2 * room + 1;
            value->items = memcpy(ARENA_ARRAY(s->arena, AbiValue, room), value->items, value->count * sizeof(AbiValue));
        }
        bool has_more = *s->next && (!value->count || accept(&s->next, ","));
        size_t index = type->kind == ABI_TUPLE ? scan_field_name(s, type, value->count) : value->count;
        if (!has_more || index >= room || value->items[index].type)
            return FAIL(s->error, "these are not the items of a %s", type->canonical);
        if (!scan_value(s, &value->items[index], abi_item_type(type, index), true)) return false;
    }
    return type->kind == ABI_ARRAY || value->count == type->count ||
           FAIL(s->error, "a %s has %zu items", type->canonical, type->count);
}

static bool scan_value(Scanner *s, AbiValue *value, const AbiType *type, bool is_nested) {
    *value = (AbiValue){.type = type};
    if (type->kind >= ABI_FIXED_ARRAY) return scan_items(s, value, type);
    Bytes token = scan_token(s, is_nested);
    if (type->kind == ABI_STRING) value->bytes = token;
    bool is_call = type->kind == ABI_BYTES && s->directory.encode_call && s->next[-1] != '"' &&
                   strchr((const char *)token.data, '(');
    if (is_call && s->directory.encode_call(s->directory.context, (const char *)token.data, &value->bytes)) return true;
    if (type->kind == ABI_STRING || (type->kind == ABI_BYTES && !is_call && read_bytes(s, &value->bytes, token)))
        return true;
    if (abi_is_scalar(type) && read_scalar(s, &value->word, type, token) &&
        word_equal(value->word, abi_normalise(type, value->word)))
        return true;
    enum { SHOWN = 80 };
    error_format(s->error, "\"");
    text_add_escaped(&s->error->text, (Bytes){token.data, MIN(token.size, SHOWN)}, "\"");
    text_printf(&s->error->text, "\" is not a valid %s", type->canonical);
    return false;
}

bool abi_scan(Arena *arena, AbiValue *value, const AbiType *type, const char *text, AbiDirectory directory,
              Error *error) {
    Scanner s = {arena, text, directory, error};
    if (!scan_value(&s, value, type, false)) return false;
    skip_blanks(&s.next);
    return !*s.next || FAIL(error, "there is more after the %s", type->canonical);
}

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

// A number that may lie beyond a word, on either side: word + carry * 2**256.
typedef struct Exact {
    Word word;
    int carry;
} Exact;

static Exact exact_add(Exact a, Exact b) {
    a.carry += b.carry + word_add_wraps(&a.word, a.word, b.word);
    return a;
}

static Exact exact_negate(Exact a) {
    return (Exact){word_negate(a.word), -a.carry - !word_is_zero(a.word)};
}

// The one term that may be too large is 2**256, so that 2**256 - 1 can be written.
static bool scan_term(const char **text, Exact *term) {
    Word base, exponent = word_of(1);
    if (!scan_literal(text, &base)) return false;
    if ((accept(text, "**") || accept(text, "^")) && !scan_literal(text, &exponent)) return false;
    *term = (Exact){.carry = word_clamp(base) == 2 && word_clamp(exponent) == WORD_BITS};
    if (term->carry) return true;
    term->word = word_of(1);
    if (!multiply(&term->word, base, word_clamp(exponent))) return false;
    Exact factor;
    return !accept(text, "*") || (scan_term(text, &factor) && !factor.carry && multiply(&term->word, factor.word, 1));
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

bool abi_take_number(Word *number, const char **text) {
    return accept(text, "type(") ? scan_bound(text, number) : scan_literal(text, number);
}

static bool scan_sum(Exact *sum, const char *text) {
    enum { LENGTH_LIMIT = 256 };
    if (strlen(text) > LENGTH_LIMIT) return false;
    bool is_negative = accept(&text, "-");
    bool is_bracketed = accept(&text, "(");
    if (accept(&text, "type(")) {
        bool is_signed = tolower((unsigned char)*text) == 'i';
        if (!scan_bound(&text, &sum->word)) return false;
        sum->carry = -(is_signed && word_is_negative(sum->word));
    } else if (!scan_term(&text, sum)) {
        return false;
    }
    if (is_negative && !is_bracketed) *sum = exact_negate(*sum);
    for (bool adds; (adds = accept(&text, "+")) || accept(&text, "-");) {
        Exact term;
        if (!scan_term(&text, &term)) return false;
        *sum = exact_add(*sum, adds ? term : exact_negate(term));
    }
    if (is_negative && is_bracketed) *sum = exact_negate(*sum);
    return (!is_bracketed || accept(&text, ")")) && !*text;
}

static bool scan_number(Word *number, const char *text, bool is_signed) {
    Exact sum;
    if (!scan_sum(&sum, text)) return false;
    *number = sum.word;
    return sum.carry == -(is_signed && word_is_negative(sum.word));
}

bool abi_scan_number(Word *number, const char *text) {
    return scan_number(number, text, false);
}

static bool is_below_zero(const char *text) {
    Exact sum;
    return scan_sum(&sum, text) && sum.carry < 0;
}

typedef struct Scanner {
    Arena *arena;
    const char *next;
    AbiDirectory directory;
    Error *error;
} Scanner;

bool abi_refuse(Error *error, const char *text, const char *format, ...) {
    enum { SHOWN = 80 };
    error_format(error, "\"");
    text_add_escaped(&error->text, (Bytes){(const uint8_t *)text, strnlen(text, SHOWN)}, "\"");
    text_add(&error->text, strnlen(text, SHOWN + 1) > SHOWN ? "...\" " : "\" ");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&error->text, format, arguments);
    va_end(arguments);
    return false;
}

Bytes abi_take_quoted(Arena *arena, const char **text) {
    const char *next = *text;
    char quote = *next++;
    Text plain = {0};
    while (*next && *next != quote) {
        char character = *next++;
        if (character == '\\' && *next == 'x' && hex_digit(next[1]) >= 0 && hex_digit(next[2]) >= 0) {
            character = (char)(hex_digit(next[1]) << 4 | hex_digit(next[2]));
            next += 3;
        } else if (character == '\\' && *next) {
            character = *next++;
        }
        text_append(&plain, &character, 1);
    }
    *text = next + (*next != '\0');
    size_t size = plain.length;
    return (Bytes){(const uint8_t *)text_finish(&plain, arena), size};
}

static bool is_quote(char character) {
    return character == '"' || character == '\'';
}

// Up to the comma or bracket that ends it, or the end of the text. It is followed by a NUL.
static Bytes scan_token(Scanner *s, bool is_nested) {
    if (is_quote(*s->next)) return abi_take_quoted(s->arena, &s->next);
    const char *start = s->next, *end;
    for (int depth = 0; *s->next && (depth || !is_nested || !strchr(",)]}", *s->next));) {
        depth += (*s->next == '(' || *s->next == '[') - (*s->next == ')' || *s->next == ']');
        if (depth && is_quote(*s->next))
            abi_take_quoted(s->arena, &s->next);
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
    if (!(string_starts_with(text, "0x") && token.size % 2 == 0) && scan_number(word, text, is_below_zero(text))) {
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
    case ABI_INT: return scan_number(word, text, true);
    default: return abi_scan_number(word, text) || read_member(s, word, type, text);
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

static bool scan_items(Scanner *s, AbiValue *value, const AbiType *type, const char *closer) {
    // Each item takes at least a character.
    size_t room = type->kind == ABI_ARRAY ? 0 : strnlen(s->next, type->count);
    value->items = ARENA_ARRAY(s->arena, AbiValue, room);
    for (; !accept(&s->next, closer); value->count++) {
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

static bool read_literal(Scanner *s, AbiValue *value, Bytes token) {
    const AbiType *type = value->type;
    if (type->kind == ABI_STRING) value->bytes = token;
    if (abi_is_byte_string(type)) return type->kind == ABI_STRING || read_bytes(s, &value->bytes, token);
    return abi_is_scalar(type) && read_scalar(s, &value->word, type, token) &&
           word_equal(value->word, abi_normalise(type, value->word));
}

static bool scan_value(Scanner *s, AbiValue *value, const AbiType *type, bool is_nested) {
    static const char openers[] = "[({", *const closers[] = {"]", ")", "}"};
    *value = (AbiValue){.type = type};
    skip_blanks(&s->next);
    bool is_composite = type->kind >= ABI_FIXED_ARRAY, is_quoted = is_quote(*s->next);
    const char *opener = is_composite && *s->next ? strchr(openers, *s->next) : NULL;
    s->next += opener != NULL;
    if (opener) return scan_items(s, value, type, closers[opener - openers]);
    Bytes token = scan_token(s, is_nested);
    const char *text = (const char *)token.data;
    bool takes_text = type->kind == ABI_FIXED_BYTES || abi_is_byte_string(type);
    bool is_formula = s->directory.is_formula && !(takes_text && is_quoted) && s->directory.is_formula(type, text);
    if (!(takes_text && is_formula) && read_literal(s, value, token)) return true;
    if (is_formula) return s->directory.work_out(s->directory.context, value, text, s->error);
    if (is_composite) return FAIL(s->error, "a %s goes in brackets", type->canonical);
    return abi_refuse(s->error, text, "is not a valid %s%s", type->canonical,
                      type->kind == ABI_UINT && is_below_zero(text) ? ": it is below zero" : "");
}

bool abi_take_value(Arena *arena, AbiValue *value, const AbiType *type, const char **text, AbiDirectory directory,
                    Error *error) {
    Scanner s = {arena, *text, directory, error};
    bool is_read = scan_value(&s, value, type, false);
    *text = s.next;
    return is_read;
}

bool abi_scan(Arena *arena, AbiValue *value, const AbiType *type, const char *text, AbiDirectory directory,
              Error *error) {
    if (!abi_take_value(arena, value, type, &text, directory, error)) return false;
    skip_blanks(&text);
    return !*text || FAIL(error, "there is more after the %s", type->canonical);
}

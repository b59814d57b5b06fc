#include "sandbox/cheats/data/coerce.h"

#include <ctype.h>
#include <strings.h>

#include "sandbox/cheats/data/unicode.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define TOO_LARGE "number too large to fit in target type"

typedef struct Coercer {
    Arena *arena;
    const char *next, *end;
    const char *fault;
} Coercer;

static bool fail(Coercer *coercer, const char *fault) {
    coercer->fault = fault;
    return false;
}

static unsigned base_of(Bytes text) {
    int letter = text.size > 1 && text.data[0] == '0' ? tolower(text.data[1]) : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

bool coerce_unsigned(Word *number, Bytes text) {
    unsigned base = base_of(text);
    *number = word_of(0);
    for (size_t i = base == 10 ? 0 : 2; i < text.size; i++) {
        if (text.data[i] == '_') continue;
        int digit = hex_digit((char)text.data[i]);
        if (digit < 0 || digit >= (int)base || word_mul_wraps(number, *number, word_of(base)) ||
            word_add_wraps(number, *number, word_of((uint64_t)digit)))
            return false;
    }
    return true;
}

static bool apply_sign(Word *number, bool has_minus) {
    if (has_minus) *number = word_negate(*number);
    return word_is_zero(*number) || word_is_negative(*number) == has_minus;
}

bool coerce_signed(Word *number, Bytes text) {
    uint8_t sign = text.size ? text.data[0] : 0;
    return coerce_unsigned(number, bytes_after(text, sign == '-' || sign == '+')) && apply_sign(number, sign == '-');
}

const char *signed_decimal(Arena *arena, Word number) {
    bool is_negative = word_is_negative(number);
    return arena_printf(arena, "%s%s", is_negative ? "-" : "",
                        word_decimal(is_negative ? word_negate(number) : number).text);
}

static bool accept(Coercer *coercer, const char *text) {
    bool is_next = string_starts_with(coercer->next, text);
    if (is_next) coercer->next += strlen(text);
    return is_next;
}

static Bytes take(Coercer *coercer, size_t size) {
    coercer->next += size;
    return (Bytes){(const uint8_t *)coercer->next - size, size};
}

static Bytes take_any_of(Coercer *coercer, const char *characters) {
    return take(coercer, strspn(coercer->next, characters));
}

static Bytes take_letters(Coercer *coercer) {
    size_t size = 0;
    while (isalpha((unsigned char)coercer->next[size])) size++;
    return take(coercer, size);
}

static bool is(Bytes word, const char *text) {
    return bytes_equal(word, bytes_of_string(text));
}

// The power of ten that an exponent and a unit come to.
static bool read_scale(Coercer *coercer, long *zeros) {
    enum { EXPONENT_LIMIT = 1000 };
    *zeros = 0;
    const char *after = coercer->next + (tolower((unsigned char)*coercer->next) == 'e');
    const char *digits = after + (*after == '+' || *after == '-');
    if (after > coercer->next && isdigit((unsigned char)*digits)) {
        long exponent = strtol(after, NULL, 10);
        *zeros = *digits == '0' ? 0 : MAX(MIN(exponent, EXPONENT_LIMIT), -EXPONENT_LIMIT);
        coercer->next = digits + (*digits == '0' ? 1 : strspn(digits, DIGITS));
    }
    take_any_of(coercer, " \t");
    Bytes unit = take_letters(coercer);
    if (is(unit, "ether"))
        *zeros += 18;
    else if (is(unit, "gwei") || is(unit, "nano") || is(unit, "nanoether"))
        *zeros += 9;
    else if (unit.size && !is(unit, "wei"))
        return fail(coercer, "");
    return *zeros >= 0 || fail(coercer, "negative units not allowed");
}

static bool scale(Word *number, size_t zeros) {
    enum { MOST_ZEROS = 77 };
    return zeros <= MOST_ZEROS && !word_mul_wraps(number, *number, word_exp(word_of(10), word_of(zeros)));
}

static bool read_unsigned(Coercer *coercer, Word *number, unsigned bits) {
    Bytes whole = {(const uint8_t *)coercer->next, (size_t)(coercer->end - coercer->next)}, decimals = {0};
    bool has_prefix = base_of(whole) != 10;
    take(coercer, has_prefix ? 2 : 0);
    bool has_digits = take_any_of(coercer, has_prefix ? HEX_DIGITS : DIGITS).size;
    whole.size = (size_t)((const uint8_t *)coercer->next - whole.data);
    if (!has_digits || (accept(coercer, ".") && !(decimals = take_any_of(coercer, DIGITS)).size))
        return fail(coercer, "expected at least one digit");
    Word fraction;
    long zeros;
    if (!coerce_unsigned(number, whole) || !coerce_unsigned(&fraction, decimals))
        return fail(coercer, "the value is too large to fit the target type");
    if (!read_scale(coercer, &zeros)) return false;
    Arena *arena = coercer->arena;
    if (!zeros && !word_is_zero(fraction))
        return fail(coercer, arena_printf(arena, "non-zero fraction .%s not allowed", word_decimal(fraction).text));
    if (decimals.size > (size_t)zeros)
        return fail(coercer, arena_printf(arena, "expected at most %ld decimals, got %zu", zeros, decimals.size));
    return (scale(number, decimals.size) && !word_add_wraps(number, *number, fraction) &&
            scale(number, (size_t)zeros - decimals.size) && word_bit_length(*number) <= bits) ||
           fail(coercer, TOO_LARGE);
}

static bool read_signed(Coercer *coercer, Word *number, unsigned bits) {
    const char *start = coercer->next;
    bool has_minus = !accept(coercer, "+") && accept(coercer, "-");
    if (!read_unsigned(coercer, number, bits)) return false;
    if ((has_minus || word_bit_length(*number) < bits) && apply_sign(number, has_minus)) return true;
    coercer->next = start;
    return fail(coercer, TOO_LARGE);
}

static bool read_hex(Coercer *coercer, AbiValue *value, const AbiType *type) {
    const char *start = coercer->next;
    bool has_prefix = accept(coercer, "0x");
    Bytes digits = take_any_of(coercer, HEX_DIGITS);
    if (!has_prefix && !digits.size)
        return fail(coercer, "expected hex digits or the `0x` prefix for an empty hex string");
    const char *hex = arena_substring(coercer->arena, (const char *)digits.data, digits.size);
    bool is_even = bytes_from_hex(coercer->arena, &value->bytes, hex);
    if (!is_even || (type->kind != ABI_BYTES && value->bytes.size != type->bits / 8)) {
        if (type->kind != ABI_FIXED_BYTES) coercer->next = start;
        return fail(coercer, is_even ? "invalid string length" : "odd number of digits");
    }
    value->word = type->kind == ABI_ADDRESS ? word_of_bytes(value->bytes) : word_at(value->bytes, 0);
    return true;
}

static bool expect(Coercer *coercer, char mark) {
    return accept(coercer, (char[]){mark, '\0'}) || fail(coercer, arena_printf(coercer->arena, "expected `%c`", mark));
}

// Within a list, `closer` is the bracket that ends it; else 0.
static bool read_string(Coercer *coercer, Bytes *string, char closer) {
    char quote = *coercer->next;
    if (quote == '"' || quote == '\'') {
        coercer->next++;
        *string = take(coercer, strcspn(coercer->next, (char[]){quote, '\0'}));
        return expect(coercer, quote) ||
               fail(coercer, arena_printf(coercer->arena, "invalid string\n%s", coercer->fault));
    }
    size_t size = closer ? strcspn(coercer->next, (char[]){',', closer, '\0'}) : (size_t)(coercer->end - coercer->next);
    *string = unicode_trim_end(take(coercer, size));
    return size || coercer->next == coercer->end || fail(coercer, "");
}

static bool read_value(Coercer *coercer, AbiValue *value, const AbiType *type, char closer);

static bool read_list(Coercer *coercer, AbiValue *list, const AbiType *type) {
    const char *start = coercer->next, *brackets = type->kind == ABI_TUPLE ? "()" : "[]";
    VECTOR(AbiValue) items = {0};
    if (type->kind == ABI_TUPLE) take_any_of(coercer, " \t");
    bool is_read = expect(coercer, brackets[0]);
    while (is_read) {
        take_any_of(coercer, " \t");
        if (type->kind == ABI_TUPLE ? items.count == type->count : *coercer->next == ']') break;
        const AbiType *item_type = abi_item_type(type, items.count);
        is_read = read_value(coercer, vector_add(&items), item_type, brackets[1]);
        if (is_read) take_any_of(coercer, " \t");
        if (is_read && type->kind == ABI_TUPLE && items.count < type->count) is_read = expect(coercer, ',');
        if (is_read && type->kind != ABI_TUPLE && !accept(coercer, ",")) break;
    }
    list->items = ARENA_COPY_ITEMS(coercer->arena, items);
    list->count = items.count;
    vector_free(&items);
    if (!is_read || !expect(coercer, brackets[1])) return false;
    if (type->kind != ABI_FIXED_ARRAY || list->count == type->count) return true;
    coercer->next = start;
    return fail(coercer, arena_printf(coercer->arena, "fixed array length mismatch: expected %zu elements, got %zu",
                                      type->count, list->count));
}

static bool read_value(Coercer *coercer, AbiValue *value, const AbiType *type, char closer) {
    *value = (AbiValue){.type = type};
    switch (type->kind) {
    case ABI_UINT: return read_unsigned(coercer, &value->word, type->bits);
    case ABI_INT: return read_signed(coercer, &value->word, type->bits);
    case ABI_BOOL: {
        Bytes word = take_letters(coercer);
        value->word = word_of(is(word, "true"));
        return is(word, "true") || is(word, "false") || fail(coercer, "invalid boolean");
    }
    case ABI_ADDRESS:
    case ABI_FIXED_BYTES:
    case ABI_BYTES: return read_hex(coercer, value, type);
    case ABI_STRING: return read_string(coercer, &value->bytes, closer);
    default: return read_list(coercer, value, type);
    }
}

// The line with the fault, and a mark under the place.
static void show_place(Text *message, const char *text, const Coercer *coercer, const char *alias) {
    const char *line = coercer->next;
    while (line > text && line[-1] != '\n') line--;
    int length = (int)strcspn(line, "\n");
    text_printf(message, "parser error:\n%.*s\n%*s^\n%s", alias ? (int)strlen(alias) : length, alias ? alias : line,
                (int)(coercer->next - line), "", coercer->fault);
}

bool coerce_text(Arena *arena, AbiValue *value, const AbiType *type, Bytes text, const char *alias, Error *error) {
    const char *start = (const char *)text.data;
    Coercer coercer = {arena, start, start + text.size, ""};
    if (read_value(&coercer, value, type, 0) && coercer.next == coercer.end) return true;
    if (type->kind == ABI_BOOL && strlen(start) == text.size) {
        value->word = word_of(is(text, "1") || !strcasecmp(start, "true"));
        if (!word_is_zero(value->word) || is(text, "0") || !strcasecmp(start, "false")) return true;
    }
    error_format(error, "failed parsing %s as type `%s`: ", alias ? alias : unicode_quoted(arena, text),
                 type->canonical);
    bool wants_prefix =
        type->kind == ABI_UINT || type->kind == ABI_INT || type->kind == ABI_FIXED_BYTES || type->kind == ABI_BYTES;
    if (wants_prefix && strspn(start, HEX_DIGITS) == text.size)
        text_add(&error->text, "missing hex prefix (\"0x\") for hex string");
    else
        show_place(&error->text, start, &coercer, alias);
    return false;
}

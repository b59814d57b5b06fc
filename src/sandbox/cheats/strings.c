// Values to text and back, and the environment variables that such text comes from.
#include <strings.h>

#include "project/environment.h"
#include "sandbox/cheats/cheat.h"

void cheat_print_value(Text *text, const AbiValue *value) {
    Word word = value->word;
    switch (value->type->kind) {
    case ABI_UINT: text_add(text, word_decimal(word).text); break;
    case ABI_INT:
        text_add(text, word_is_negative(word) ? "-" : "");
        text_add(text, word_decimal(word_is_negative(word) ? word_negate(word) : word).text);
        break;
    case ABI_ADDRESS: text_add(text, abi_checksummed(word_to_address(word)).text); break;
    case ABI_BOOL: text_add(text, word_is_zero(word) ? "false" : "true"); break;
    case ABI_FIXED_BYTES: text_add(text, word_hex(word, 2 * WORD_SIZE).text); break;
    case ABI_STRING: text_append(text, value->bytes.data, value->bytes.size); break;
    case ABI_BYTES:
        text_add(text, "0x");
        for (size_t i = 0; i < value->bytes.size; i++) text_printf(text, "%02x", value->bytes.data[i]);
        break;
    default:
        text_add(text, "[");
        FOR_EACH (item, value) {
            if (item != value->items) text_add(text, ", ");
            cheat_print_value(text, item);
        }
        text_add(text, "]");
    }
}

static Status to_string(const Cheat *cheat) {
    Text *text = cheat_scratch(cheat->state);
    cheat_print_value(text, cheat_values(cheat));
    return cheat_return_bytes(cheat, text_bytes(text));
}

// 12, 0xc, 1.2e1 or "1.5 ether".
static bool parse_unsigned(Arena *arena, Word *number, const char *text) {
    static const struct {
        const char *name;
        uint64_t zeros;
    } UNITS[] = {{"", 0}, {"wei", 0}, {"gwei", 9}, {"ether", 18}};
    if (word_parse(number, text)) return true;
    size_t whole = strspn(text, "0123456789");
    const char *fraction = text + whole + (text[whole] == '.');
    size_t decimals = strspn(fraction, "0123456789");
    char *rest = (char *)fraction + decimals;
    uint64_t zeros = 0;
    if (rest[0] == 'e' && rest[1] >= '0' && rest[1] <= '9') zeros = strtoull(rest + 1, &rest, 10);
    size_t unit = 0;
    while (unit < COUNT_OF(UNITS) && !string_equal(rest + strspn(rest, " "), UNITS[unit].name)) unit++;
    if (!whole || unit == COUNT_OF(UNITS) || zeros > WORD_BITS || (zeros += UNITS[unit].zeros) < decimals) return false;
    if (!word_parse(number, arena_printf(arena, "%.*s%.*s", (int)whole, text, (int)decimals, fraction))) return false;
    for (; zeros > decimals; zeros--)
        if (word_mul_wraps(number, *number, word_of(10))) return false;
    return true;
}

static bool parse_signed(Arena *arena, Word *number, const char *text) {
    bool has_minus = *text == '-';
    if (!parse_unsigned(arena, number, text + (has_minus || *text == '+'))) return false;
    if (has_minus) *number = word_negate(*number);
    return word_is_zero(*number) || word_is_negative(*number) == has_minus;
}

static bool parse_item(Arena *arena, AbiValue *value, const AbiType *type, const char *text) {
    switch (type->kind) {
    case ABI_UINT: return parse_unsigned(arena, &value->word, text);
    case ABI_INT: return parse_signed(arena, &value->word, text);
    case ABI_BOOL:
        value->word = word_of(strcasecmp(text, "true") == 0);
        return strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
    case ABI_STRING: value->bytes = bytes_of_string(text); return true;
    case ABI_BYTES: return bytes_from_hex(arena, &value->bytes, text);
    default:
        if (!bytes_from_hex(arena, &value->bytes, text) || value->bytes.size != type->bits / 8) return false;
        value->word = word_of_bytes(value->bytes);
        return true;
    }
}

static bool parse_list(Arena *arena, AbiValue *list, const AbiType *type, const char *text, const char *delimiter) {
    list->items = ARENA_ARRAY(arena, AbiValue, strlen(text) + 1);
    for (bool more = *text; more;) {
        const char *end = *delimiter ? strstr(text, delimiter) : NULL;
        more = end;
        if (!end) end = text + strlen(text);
        size_t length = (size_t)(end - text);
        while (length && *text == ' ') text++, length--;
        while (length && text[length - 1] == ' ') length--;
        if (!parse_item(arena, &list->items[list->count++], type, arena_substring(arena, text, length))) return false;
        if (more) text = end + strlen(delimiter);
    }
    return true;
}

// As the row's output. For an array, the second argument is the delimiter.
static bool parse_output(const Cheat *cheat, AbiValue *value, const char *text) {
    const AbiType *type = cheat->abi->outputs->items;
    Arena *arena = &cheat->frame->arena;
    *value = (AbiValue){0};
    return type->kind == ABI_ARRAY ? parse_list(arena, value, type->items, text, cheat_string(cheat, 1))
                                   : parse_item(arena, value, type, text);
}

static Status parse(const Cheat *cheat) {
    AbiValue value;
    const char *text = cheat_string(cheat, 0);
    if (parse_output(cheat, &value, text)) return cheat_return(cheat, &value);
    return cheat_fail(cheat, "failed parsing \"%s\" as type `%s`", text, cheat->abi->outputs->items->canonical);
}

// A failure never shows the variable's value, which may be a secret.
static Status read_variable(const Cheat *cheat) {
    AbiValue value;
    const char *name = cheat_string(cheat, 0), *text = environment_variable(cheat->sandbox->subject->project, name);
    if (!text) return cheat_fail(cheat, "environment variable \"%s\" not found", name);
    if (parse_output(cheat, &value, text)) return cheat_return(cheat, &value);
    return cheat_fail(cheat, "failed parsing $%s as type `%s`", name, cheat->abi->outputs->items->canonical);
}

static Status read_variable_or(const Cheat *cheat) {
    AbiValue value;
    const char *text = environment_variable(cheat->sandbox->subject->project, cheat_string(cheat, 0));
    if (!text || !parse_output(cheat, &value, text)) value = cheat_values(cheat)[cheat_argument_count(cheat) - 1];
    return cheat_return(cheat, &value);
}

static Status variable_exists(const Cheat *cheat) {
    return cheat_return_word(
        cheat, word_of(environment_variable(cheat->sandbox->subject->project, cheat_string(cheat, 0)) != NULL));
}

// clang-format off
#define VARIABLE_ROWS(Name, type)                                  \
    {"env" Name "(string)(" type ")", read_variable, 0},           \
    {"env" Name "(string,string)(" type "[])", read_variable, 0},  \
    {"envOr(string," type ")(" type ")", read_variable_or, 0},     \
    {"envOr(string,string," type "[])(" type "[])", read_variable_or, 0}

#define TYPE_ROWS(Name, type)                          \
    {"toString(" type ")(string)", to_string, 0},      \
    {"parse" Name "(string)(" type ")", parse, 0},     \
    VARIABLE_ROWS(Name, type)

const CheatRow STRING_CHEATS[] = {
    TYPE_ROWS("Bool", "bool"),
    TYPE_ROWS("Uint", "uint256"),
    TYPE_ROWS("Int", "int256"),
    TYPE_ROWS("Address", "address"),
    TYPE_ROWS("Bytes32", "bytes32"),
    TYPE_ROWS("Bytes", "bytes"),
    VARIABLE_ROWS("String", "string"),
    {"envExists(string)(bool)", variable_exists, 0},
    {0},
};
// clang-format on

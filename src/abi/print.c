#include "abi/print.h"

#include <ctype.h>
#include <inttypes.h>

#include "evm/keccak.h"

enum { ETHER_DECIMALS = 18 };

WordText abi_checksummed(Address address) {
    enum { DIGITS = 2 * ADDRESS_SIZE };
    WordText out = word_hex(word_to_address(address), DIGITS);
    char *digits = out.text + 2;
    WordText hash = word_hex(keccak((Bytes){(const uint8_t *)digits, DIGITS}), 2 * WORD_SIZE);
    for (size_t i = 0; i < DIGITS; i++)
        if (hex_digit(hash.text[2 + i]) >= 8) digits[i] = (char)toupper(digits[i]);
    return out;
}

void abi_print_address(Text *text, Address address, AbiNames names) {
    const char *name = names.name ? names.name(names.context, address) : NULL;
    if (name)
        text_add_escaped(text, bytes_of_string(name), "");
    else
        text_add(text, abi_checksummed(address).text);
}

// Prints "2**N", "2**N + D" or "2**N - D" if the number is that near a power of at least 2**lowest.
static bool print_near_power(Text *text, Word number, unsigned lowest) {
    enum { NEAR = 1024 };
    unsigned length = word_bit_length(number);
    if (length < lowest) return false;
    uint64_t below = word_clamp(word_sub(word_shl(word_of(1), length), number));
    uint64_t above = word_clamp(word_and(number, word_mask(length - 1)));
    if (below <= NEAR) {
        text_printf(text, "2**%u - %" PRIu64, length, below);
        return true;
    }
    if (length == lowest || above > NEAR) return false;
    text_printf(text, "2**%u", length - 1);
    if (above) text_printf(text, " + %" PRIu64, above);
    return true;
}

// The length of the digits without their trailing zeros.
static int significant_length(const char *digits) {
    int length = (int)strlen(digits);
    while (length && digits[length - 1] == '0') length--;
    return length;
}

// Prints the digits divided by 10**18, exactly.
static void print_scaled(Text *text, const char *digits) {
    int whole = (int)strlen(digits) - ETHER_DECIMALS, significant = significant_length(digits);
    if (whole <= 0) {
        text_add(text, "0.");
        for (int i = whole; i < 0; i++) text_add(text, "0");
        text_printf(text, "%.*s", significant, digits);
        return;
    }
    text_printf(text, "%.*s", whole, digits);
    if (significant > whole) text_printf(text, ".%.*s", significant - whole, digits + whole);
}

static void print_decimal(Text *text, Word number) {
    enum { MANY_ZEROS = 9, TOKEN_DIGITS = 7, FEW_DIGITS = 12 };
    WordText decimal = word_decimal(number);
    int length = (int)strlen(decimal.text), significant = significant_length(decimal.text);
    if (length - significant < MANY_ZEROS || significant > FEW_DIGITS) {
        text_add(text, decimal.text);
    } else if (length > ETHER_DECIMALS && length <= ETHER_DECIMALS + TOKEN_DIGITS) {
        print_scaled(text, decimal.text); // most likely an amount of a token with 18 decimals
        text_printf(text, "e%d", ETHER_DECIMALS);
    } else {
        text_printf(text, "%.*se%d", significant, decimal.text, length - significant);
    }
}

void abi_print_number(Text *text, Word number) {
    if (!print_near_power(text, number, 31)) print_decimal(text, number);
}

static void print_signed(Text *text, Word number) {
    if (!word_is_negative(number)) {
        abi_print_number(text, number);
        return;
    }
    Text magnitude = {0};
    abi_print_number(&magnitude, word_negate(number));
    text_printf(text, strchr(text_string(&magnitude), '*') ? "-(%s)" : "-%s", text_string(&magnitude));
    text_free(&magnitude);
}

void abi_print_ether(Text *text, Word wei) {
    const Word microether = word_of(1000000000000);
    if (word_less(wei, microether)) {
        text_printf(text, "%s wei", word_decimal(wei).text);
    } else if (print_near_power(text, wei, 64)) {
        text_add(text, " wei");
    } else {
        print_scaled(text, word_decimal(wei).text);
        text_add(text, " ether");
    }
}

static void print_hex(Text *text, Bytes bytes) {
    Arena arena = {0};
    text_add(text, bytes_to_hex(&arena, bytes));
    arena_free(&arena);
}

static void print_quoted(Text *text, Bytes bytes) {
    text_add(text, "\"");
    text_add_escaped(text, bytes, "\"\\");
    text_add(text, "\"");
}

// "Phase.Open", for a type that the compiler calls "enum Sale.Phase" or "enum Sale.Phase[]".
static bool print_member(Text *text, const AbiType *type, Word word, AbiNames names) {
    if (!names.member || !type->internal_type || !string_starts_with(type->internal_type, "enum ")) return false;
    const char *member = names.member(names.context, type, word), *dot = strrchr(type->internal_type, '.');
    if (!member) return false;
    const char *name = dot ? dot + 1 : type->internal_type + strlen("enum ");
    text_add_escaped(text, (Bytes){(const uint8_t *)name, strcspn(name, "[")}, "");
    text_add(text, ".");
    text_add_escaped(text, bytes_of_string(member), "");
    return true;
}

static void print_scalar(Text *text, const AbiType *type, Word word, AbiNames names) {
    if (print_member(text, type, word, names)) return;
    if (type->kind == ABI_UINT)
        abi_print_number(text, word);
    else if (type->kind == ABI_INT)
        print_signed(text, word);
    else if (!word_equal(abi_normalise(type, word), word)) // stray bits may be what matters, so they are shown
        text_add(text, word_hex(word, 2 * WORD_SIZE).text);
    else if (type->kind == ABI_ADDRESS)
        abi_print_address(text, word, names);
    else if (type->kind == ABI_BOOL)
        text_add(text, word_is_zero(word) ? "false" : "true");
    else
        text_add(text, word_hex(word_shr(word, WORD_BITS - type->bits), type->bits / 4).text);
}

void abi_print_value(Text *text, const AbiValue *value, AbiNames names) {
    const AbiType *type = value->type;
    if (abi_is_scalar(type)) {
        print_scalar(text, type, value->word, names);
    } else if (type->kind == ABI_BYTES) {
        if (!names.print_bytes || !names.print_bytes(text, value->bytes, &names)) print_hex(text, value->bytes);
    } else if (type->kind == ABI_STRING) {
        print_quoted(text, value->bytes);
    } else {
        text_add(text, type->kind == ABI_TUPLE ? "(" : "[");
        FOR_EACH (item, value) {
            if (item != value->items) text_add(text, ", ");
            const char *field =
                names.shows_fields && type->kind == ABI_TUPLE ? type->items[item - value->items].name : NULL;
            if (field && *field) {
                text_add_escaped(text, bytes_of_string(field), "");
                text_add(text, ": ");
            }
            AbiValue shown = *item;
            AbiType element = *item->type;
            if (type->kind != ABI_TUPLE) element.internal_type = type->internal_type; // only the array has one
            shown.type = &element;
            abi_print_value(text, &shown, names);
        }
        text_add(text, type->kind == ABI_TUPLE ? ")" : "]");
    }
}

// Prints nothing if the data is not a call of this function.
static bool print_decoded(Text *text, const AbiFunction *function, Bytes data, AbiNames names) {
    Arena arena = {0};
    AbiValue arguments;
    bool decoded = bytes_equal(function->prefix, (Bytes){data.data, MIN(data.size, function->prefix.size)}) &&
                   abi_decode(&arena, &arguments, function->inputs, bytes_after(data, function->prefix.size));
    if (decoded) {
        text_add(text, function->name);
        abi_print_value(text, &arguments, names);
    }
    arena_free(&arena);
    return decoded;
}

void abi_print_call(Text *text, const AbiFunction *function, Bytes data, AbiNames names) {
    bool takes_any_data = function->role == ABI_FALLBACK && data.size;
    if (!takes_any_data && print_decoded(text, function, data, names)) return;
    text_printf(text, "%s(%s", function->name, takes_any_data ? "" : "raw ");
    print_hex(text, data);
    text_add(text, ")");
}

static bool print_error_string(Text *text, Bytes arguments) {
    static const AbiType string = {.kind = ABI_STRING, .dynamic = true, .head_size = WORD_SIZE};
    static const AbiType tuple = {
        .kind = ABI_TUPLE, .dynamic = true, .head_size = WORD_SIZE, .count = 1, .items = &string};
    Arena arena = {0};
    AbiValue value;
    bool decoded = abi_decode(&arena, &value, &tuple, arguments);
    if (decoded) print_quoted(text, value.items[0].bytes);
    arena_free(&arena);
    return decoded;
}

static const char *panic_meaning(uint64_t code) {
    switch (code) {
    case 0x00: return "generic panic";
    case 0x01: return "assertion failed";
    case 0x11: return "arithmetic overflow or underflow";
    case 0x12: return "division by zero";
    case 0x21: return "value out of an enum's range";
    case 0x22: return "corrupt byte array in storage";
    case 0x31: return "pop from an empty array";
    case 0x32: return "index out of bounds";
    case 0x41: return "too much memory allocated";
    case 0x51: return "call to an unset function variable";
    default: return "unknown code";
    }
}

void abi_print_revert(Text *text, Bytes data, const Abi *abi, AbiNames names) {
    uint32_t selector = abi_selector_of(data);
    Bytes arguments = bytes_after(data, SELECTOR_SIZE);
    if ((selector == SELECTOR_ERROR || selector == SELECTOR_CHEATCODE_ERROR) && print_error_string(text, arguments))
        return;
    const AbiFunction *custom = abi ? abi_find_selector(abi->errors, selector) : NULL;
    if (custom && print_decoded(text, custom, data, names)) return;
    if (selector == SELECTOR_PANIC && arguments.size == WORD_SIZE) {
        Word code = word_load(arguments.data);
        text_printf(text, "Panic(%s): %s", word_hex(code, 2).text, panic_meaning(word_clamp(code)));
    } else if (data.size) {
        print_hex(text, data);
    } else {
        text_add(text, "no reason given");
    }
}

#include "sandbox/print/console.h"

#include <ctype.h>
#include <stdio.h>

#include "abi/print.h"
#include "evm/keccak.h"

enum { MOST_ARGUMENTS = 4, SIGNATURE_SIZE = 64, MOST_DECIMALS = 77 };

static bool hashes_to(const char *signature, uint32_t selector) {
    return keccak(bytes_of_string(signature)).limb[3] >> 32 == selector;
}

// Tries every list of the four common types that starts as the signature does. Older libraries hash "uint".
static bool complete(char *signature, size_t length, int room, const char *uint, uint32_t selector) {
    const char *types[] = {uint, "string", "bool", "address"};
    for (size_t i = 0; room && i < COUNT_OF(types); i++) {
        size_t end = length + (size_t)snprintf(signature + length, SIGNATURE_SIZE - length, "%s)", types[i]);
        if (hashes_to(signature, selector)) return true;
        signature[end - 1] = ',';
        if (complete(signature, end, room - 1, uint, selector)) return true;
    }
    return false;
}

static bool find_signature(char *signature, uint32_t selector) {
    static const char *const others[] = {"", "int256", "int", "bytes", "string,int256", "string,int"};
    for (size_t i = 0; i < COUNT_OF(others) + WORD_SIZE; i++) {
        if (i < COUNT_OF(others))
            snprintf(signature, SIGNATURE_SIZE, "log(%s)", others[i]);
        else
            snprintf(signature, SIGNATURE_SIZE, "log(bytes%zu)", i - COUNT_OF(others) + 1);
        if (hashes_to(signature, selector)) return true;
    }
    return complete(signature, strlen("log("), MOST_ARGUMENTS, "uint256", selector) ||
           complete(signature, strlen("log("), MOST_ARGUMENTS, "uint", selector);
}

// Prints the digits divided by 10**decimals, exactly.
static void print_scaled(Text *text, const char *digits, int decimals) {
    int length = (int)strlen(digits), whole = MAX(length - decimals, 0), end = length;
    while (end > whole && digits[end - 1] == '0') end--;
    text_printf(text, "%.*s", MAX(whole, 1), whole ? digits : "0");
    if (end == whole) return;
    text_add(text, ".");
    for (int i = length; i < decimals; i++) text_add(text, "0");
    text_printf(text, "%.*s", end - whole, digits + whole);
}

// `decimals` is what stood between the % and the letter, or -1.
static void print_number(Text *text, const AbiValue *value, char letter, int decimals) {
    if (letter == 'x') {
        text_add(text, word_hex(value->word, 1).text);
        return;
    }
    bool is_negative = value->type->kind == ABI_INT && word_is_negative(value->word);
    WordText digits = word_decimal(is_negative ? word_negate(value->word) : value->word);
    int exponent = letter == 'e' && decimals < 0 ? (int)strlen(digits.text) - 1 : 0;
    if (is_negative) text_add(text, "-");
    print_scaled(text, digits.text, MAX(decimals, exponent));
    if (exponent) text_printf(text, "e%d", exponent);
}

static void print_argument(Text *text, const AbiValue *value, char letter, int decimals) {
    AbiKind kind = value->type->kind;
    if (kind == ABI_UINT || kind == ABI_INT)
        print_number(text, value, letter, decimals);
    else if (kind == ABI_STRING)
        text_add_escaped(text, value->bytes, "");
    else
        abi_print_value(text, value, (AbiNames){0});
}

// Prints the first argument with the next ones in place of its %s, %d, %i, %o, %x, %e and %18e. Returns how many
// arguments that took.
static size_t print_format(Text *text, const AbiValue *arguments) {
    Bytes format = arguments->items->bytes;
    size_t used = 1, printed = 0;
    for (size_t i = 0; i + 1 < format.size; i++) {
        if (format.data[i] != '%') continue;
        size_t end = i + 1;
        int decimals = -1;
        for (; end + 1 < format.size && isdigit(format.data[end]) && decimals <= MOST_DECIMALS; end++)
            decimals = 10 * MAX(decimals, 0) + format.data[end] - '0';
        char letter = (char)format.data[end];
        bool is_known = letter && strchr(decimals < 0 ? "%sdioxe" : "e", letter) && decimals <= MOST_DECIMALS;
        if (!is_known || (letter != '%' && used == arguments->count)) continue;
        text_add_escaped(text, (Bytes){format.data + printed, i - printed}, "");
        if (letter == '%')
            text_add(text, "%");
        else
            print_argument(text, &arguments->items[used++], letter, decimals);
        printed = (i = end) + 1;
    }
    text_add_escaped(text, bytes_after(format, printed), "");
    return used;
}

bool console_print(Text *text, Bytes calldata) {
    char signature[SIGNATURE_SIZE];
    if (!find_signature(signature, abi_selector_of(calldata))) return false;
    Arena arena = {0};
    Error error = {0};
    AbiValue arguments;
    const AbiType *types = abi_type_parse(&arena, strchr(signature, '('), &error);
    bool decoded = types && abi_decode(&arena, &arguments, types, bytes_after(calldata, SELECTOR_SIZE));
    if (decoded) {
        bool has_format = arguments.count > 1 && arguments.items->type->kind == ABI_STRING;
        for (size_t i = has_format ? print_format(text, &arguments) : 0; i < arguments.count; i++) {
            if (i) text_add(text, " ");
            print_argument(text, &arguments.items[i], 's', -1);
        }
    }
    error_free(&error);
    arena_free(&arena);
    return decoded;
}

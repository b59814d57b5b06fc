#include "sandbox/print/amounts.h"

#include "sandbox/print/names.h"
#include "sandbox/transact.h"
#include "subject/selectors.h"

enum { SELECTOR_SYMBOL = 0x95d89b41, SYMBOL_LIMIT = 24, DECIMALS_LIMIT = 36, DUST_DECIMALS = 6, WHOLE_DIGITS = 18 };

static Bytes ask(Sandbox *sandbox, Address token, uint32_t selector) {
    uint32_t query = __builtin_bswap32(selector);
    return sandbox_account(sandbox, token)->code->bytes.size
               ? sandbox_ask(sandbox, token, (Bytes){(const uint8_t *)&query, sizeof query})
               : (Bytes){0};
}

// Early tokens give a bytes32.
static void print_symbol(Text *text, Sandbox *sandbox, Address token) {
    Bytes answer = ask(sandbox, token, SELECTOR_SYMBOL);
    Bytes symbol = answer.size == WORD_SIZE ? answer : bytes_after(answer, (size_t)2 * WORD_SIZE);
    symbol.size = symbol.size ? strnlen((const char *)symbol.data, symbol.size) : 0;
    if (symbol.size && symbol.size <= SYMBOL_LIMIT)
        text_add_escaped(text, symbol, "");
    else
        abi_print_address(text, token, names_of(sandbox));
}

static void print_decimal(Text *text, const char *digits, int decimals) {
    int whole = (int)strlen(digits) - decimals, significant = (int)strlen(digits);
    while (significant > whole && digits[significant - 1] == '0') significant--;
    for (int i = 0; i < whole; i++) text_printf(text, "%s%c", i && (whole - i) % 3 == 0 ? "," : "", digits[i]);
    if (significant > whole) text_add(text, whole > 0 ? "." : "0.");
    for (int i = whole; i < significant; i++) text_append(text, i < 0 ? "0" : &digits[i], 1);
}

static void print_tokens(Text *text, Sandbox *sandbox, Address token, Word amount) {
    Bytes answer = ask(sandbox, token, SELECTOR_DECIMALS);
    uint64_t decimals = answer.size ? word_clamp(word_at(answer, 0)) : UINT64_MAX;
    WordText digits = word_decimal(amount);
    size_t length = strlen(digits.text);
    if (decimals <= DECIMALS_LIMIT && length + DUST_DECIMALS > decimals && length <= decimals + WHOLE_DIGITS &&
        !word_is_zero(amount)) {
        print_decimal(text, digits.text, (int)decimals);
        text_add(text, " ");
    } else {
        abi_print_number(text, amount);
        text_add(text, word_clamp(amount) == 1 ? " unit of " : " units of ");
    }
    print_symbol(text, sandbox, token);
}

void amounts_print(Text *text, Sandbox *sandbox, Asset asset, Word amount) {
    if (asset.standard == STANDARD_ETHER) {
        abi_print_ether(text, amount);
    } else if (asset.standard == STANDARD_ERC20) {
        print_tokens(text, sandbox, asset.token, amount);
    } else {
        if (asset.standard == STANDARD_ERC1155) text_printf(text, "%s of ", word_decimal(amount).text);
        print_symbol(text, sandbox, asset.token);
        text_add(text, " #");
        abi_print_number(text, asset.id);
    }
}

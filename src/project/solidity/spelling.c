#include "project/solidity/spelling.h"

#include <ctype.h>

#include "abi/print.h"
#include "project/solidity/lexer.h"

enum { NAME_LIMIT = 64 };

// Keywords, units, and the built-in names that generated code relies on.
static const char RESERVED[] =
    " _ abi abstract address after alias anonymous apply as assembly at auto block bool break byte calldata case catch"
    " constant constructor continue contract copyof days default define delete do else emit enum ether event external"
    " fallback false final finney for function gasleft gwei hex hours if immutable implements import in indexed inline"
    " interface internal is keccak256 layout leave let library macro mapping match memory minutes modifier msg mutable"
    " new null of override partial payable pragma private promise public pure receive reference relocatable require"
    " return returns revert sealed seconds sizeof static storage string struct super supports switch szabo this throw"
    " transient true try tx type typedef typeof unchecked unicode using var view virtual weeks wei while years ";

static bool is_type_name(const char *name) {
    static const char *const families[] = {"uint", "int", "bytes", "fixed", "ufixed"};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!string_starts_with(name, families[i])) continue;
        const char *size = name + strlen(families[i]);
        if (!size[strspn(size, "0123456789x")]) return true;
    }
    return false;
}

bool spelling_is_identifier(const char *name) {
    for (const char *at = name; *at; at++)
        if (!is_in_identifier(*at)) return false;
    return *name && !isdigit((unsigned char)*name) && !token_is_among(token_of(name), RESERVED) && !is_type_name(name);
}

char *spelling_camel_case(Arena *arena, const char *text, bool starts_with_capital) {
    char *name = arena_alloc(arena, NAME_LIMIT + 1);
    size_t length = 0;
    for (const char *at = text; *at && length < NAME_LIMIT; at++) {
        unsigned char letter = (unsigned char)*at;
        if (!isalnum(letter) || (!length && isdigit(letter))) continue;
        bool starts_word = length ? !isalnum((unsigned char)at[-1]) : starts_with_capital;
        name[length++] = (char)(starts_word ? toupper(letter) : letter);
    }
    // "ERC20Token" becomes "erc20Token".
    for (size_t i = 0; !starts_with_capital && i < length && !islower((unsigned char)name[i]); i++)
        if (!i || !islower((unsigned char)name[i + 1])) name[i] = (char)tolower((unsigned char)name[i]);
    return name;
}

const char *spelling_number(Arena *arena, Word word) {
    Text text = {0};
    abi_print_number(&text, word);
    return text_finish(&text, arena);
}

const char *spelling_string(Arena *arena, Bytes bytes) {
    Text text = {0};
    text_add(&text, "\"");
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte < ' ' || byte > '~')
            text_printf(&text, "\\x%02x", byte);
        else
            text_printf(&text, "%s%c", byte == '"' || byte == '\\' ? "\\" : "", byte);
    }
    text_add(&text, "\"");
    return text_finish(&text, arena);
}

// forge finds imports by itself, and does not read escapes in them.
bool spelling_can_import(const char *path) {
    for (; *path; path++)
        if (*path < ' ' || *path > '~' || *path == '"' || *path == '\\') return false;
    return true;
}

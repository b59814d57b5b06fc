#include "search/mutate/literals.h"

#include "evm/keccak.h"
#include "project/solidity/lexer.h"

#include <ctype.h>

enum { LITERAL_LIMIT = 1024 };

static void add(Literals *literals, Bytes text) {
    if (text.size && literals->texts.list.count < LITERAL_LIMIT) preimages_add(&literals->texts, keccak(text), text);
}

// The number in so many hexadecimal digits, or -1.
static int hex_number(const char *digits, int count) {
    int number = 0;
    for (int i = 0; i < count && number >= 0; i++)
        number = hex_digit(digits[i]) < 0 ? -1 : 16 * number + hex_digit(digits[i]);
    return number;
}

static void add_character(Text *text, unsigned point) {
    uint8_t bytes[] = {(uint8_t)(0xe0 | point >> 12), (uint8_t)((point < 0x800 ? 0xc0 : 0x80) | (point >> 6 & 0x3f)),
                       (uint8_t)(point < 0x80 ? point : 0x80 | (point & 0x3f))};
    size_t size = 1 + (size_t)(point >= 0x80) + (point >= 0x800);
    text_append(text, bytes + sizeof bytes - size, size);
}

// `at` is past the backslash. Returns the escape's last character.
static const char *add_escape(Text *text, const char *at) {
    if (*at == 'x' && hex_number(at + 1, 2) >= 0) {
        text_append(text, &(uint8_t){(uint8_t)hex_number(at + 1, 2)}, 1);
        return at + 2;
    }
    if (*at == 'u' && hex_number(at + 1, 4) >= 0) {
        add_character(text, (unsigned)hex_number(at + 1, 4));
        return at + 4;
    }
    if (*at != '\n') text_append(text, *at == 'n' ? "\n" : *at == 'r' ? "\r" : *at == 't' ? "\t" : at, 1);
    return at;
}

static void add_contents(Text *text, Token string, bool is_hex) {
    for (const char *at = string.start + 1; at < string.start + string.length - 1; at++) {
        if (!is_hex && *at == '\\')
            at = add_escape(text, at + 1);
        else if (!is_hex)
            text_append(text, at, 1);
        else if (hex_number(at, 2) >= 0)
            text_append(text, &(uint8_t){(uint8_t)hex_number(at++, 2)}, 1);
    }
}

static void read_source(Literals *literals, const Source *source) {
    if (!source || !map_add(&literals->sources, (uintptr_t)source)) return;
    Text text = {0};
    Token before = {0}, first = {0}; // of the statement
    for (Token token = token_after((Token){(const char *)source->text.data, 0}), next; token.length;
         before = token, token = next) {
        next = token_after(token);
        if (!first.length || token_is(token, "require") || token_is(token, "revert")) first = token;
        if (strchr(";{}", *token.start) && !token_is(first, "import")) first.length = 0;
        if (token_is(token, ";")) first.length = 0;
        if (!is_quote(*token.start)) continue;
        // Strings that follow one another are one.
        add_contents(&text, token, token_is(before, "hex"));
        if (is_quote(*next.start) || token_is(next, "hex") || token_is(next, "unicode")) continue;
        bool is_message = token_is(first, "revert") || (token_is(first, "require") && token_is(before, ",") &&
                                                        token_is(next, ")") && token_is(token_after(next), ";"));
        if (!is_message && !token_is(first, "import")) add(literals, text_bytes(&text));
        text_clear(&text);
    }
    text_free(&text);
}

void literals_read_contract(Literals *literals, const Contract *contract) {
    read_source(literals, contract->source);
    SourceMap maps[] = {contract->runtime_map, contract->creation_map};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        Spans spans = source_map_spans(maps[i]);
        FOR_EACH (span, &spans)
            if (span->source && !span->source->is_dependency) read_source(literals, span->source);
    }
}

void literals_note_constant(Literals *literals, Word constant) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, constant);
    size_t size = 0;
    while (size < WORD_SIZE && isprint(bytes[size])) size++;
    if (word_is_zero(word_shl(constant, 8 * size))) add(literals, (Bytes){bytes, size});
}

void literals_free(Literals *literals) {
    preimages_free(&literals->texts);
    map_free(&literals->sources);
}

#include "report/fingerprint.h"

#include <ctype.h>

#include "evm/keccak.h"

// The text without its comments, and with spacing only between words.
static void add_bare(Text *bare, Bytes source, bool is_vyper) {
    const char *at = (const char *)source.data, *end = source.size ? at + source.size : at;
    for (char quote = 0; at < end; at++) {
        bool starts_comment = !quote && (is_vyper ? at[0] == '#' : at[0] == '/' && (at[1] == '/' || at[1] == '*'));
        if (starts_comment) {
            const char *close = is_vyper || at[1] == '/' ? strchr(at, '\n') : strstr(at + 2, "*/");
            if (!close) return;
            at = close + (*close == '*');
        } else if (quote && *at == '\\') {
            text_append(bare, at++, 2);
        } else if (quote || !isspace((unsigned char)*at)) {
            if (!quote && is_in_identifier(*at) && bare->length && is_in_identifier(bare->data[bare->length - 1]) &&
                !is_in_identifier(at[-1]))
                text_add(bare, " ");
            if (*at == quote || (!quote && (*at == '"' || *at == '\''))) quote = (char)(quote ? 0 : *at);
            text_append(bare, at, 1);
        }
    }
}

// The last of these in the text that is a whole declaration's start, or null.
static const char *last_declaration(const char *bare, bool is_vyper) {
    static const char *const keywords[] = {"function ",    "function(", "modifier ",
                                           "constructor(", "receive(",  "fallback("};
    for (const char *at = bare + strlen(bare); at-- > bare;) {
        if (is_vyper && string_starts_with(at, "def ") && (at == bare || !is_in_identifier(at[-1]))) return at;
        for (size_t i = 0; i < COUNT_OF(keywords); i++)
            if (string_starts_with(at, keywords[i]) && (at == bare || strchr("{};", at[-1]))) return at;
    }
    return NULL;
}

// The code's own words, the function that they stand in, and how often the same words come before them there.
static void add_place(Text *identity, Span span) {
    Text words = {0}, before = {0};
    bool is_vyper = name_is_vyper(span.source->name);
    add_bare(&words, span_text(span), is_vyper);
    add_bare(&before, (Bytes){span.source->text.data, span.offset}, is_vyper);
    // A whole function is known by its heading, so that its body may change.
    bool is_declaration =
        span_is_contract(span) || string_starts_with(text_string(&words), is_vyper ? "def " : "function ");
    const char *function = is_declaration ? NULL : last_declaration(text_string(&before), is_vyper);
    text_append(identity, text_string(&words), is_declaration ? strcspn(text_string(&words), "({") : words.length);
    if (function && words.length) {
        unsigned repeats = 0;
        for (const char *at = function; (at = strstr(at, words.data)); at++) repeats++;
        text_printf(identity, "\n%.*s\n%u", (int)strcspn(function, "({"), function, repeats);
    }
    text_free(&words);
    text_free(&before);
}

WordText finding_fingerprint(const Finding *finding) {
    enum { DIGITS = 16 };
    Text identity = {0};
    text_printf(&identity, "%s\n%s\n%s\n", kind_name(finding->kind), finding->function->contract->unique_name,
                finding->function->abi->signature);
    Span span = site_span(finding->site);
    if (finding->kind != BUG_PROPERTY && span.source) add_place(&identity, span);
    if (finding->kind != BUG_PROPERTY && !span.source) text_printf(&identity, "%u", finding->site.pc);
    WordText digits = word_hex(word_shr(keccak(text_bytes(&identity)), WORD_BITS - 4 * DIGITS), DIGITS);
    memmove(digits.text, digits.text + strlen("0x"), DIGITS + 1);
    text_free(&identity);
    return digits;
}

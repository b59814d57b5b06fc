#include "analysis/source/silence.h"

#include <ctype.h>

#include "base/text.h"

static const char marker[] = "assay-ignore";

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '-' || character == '_';
}

static const char *skip_blanks(const char *at) {
    return at + strspn(at, " \t");
}

// Reads what follows the marker. Only a comma continues the list, so a reason may mention other kinds.
static bool list_covers(const char *at, const char *rule) {
    at = skip_blanks(at);
    if (!*at || strchr(":-*\r\n", *at)) return true;
    for (;; at = skip_blanks(at + 1)) {
        const char *word = at;
        while (is_in_word(*at) || (*at == '/' && is_in_word(at[1]))) at++;
        size_t length = (size_t)(at - word);
        if (length && strncmp(word, rule, length) == 0 && (!rule[length] || rule[length] == '/')) return true;
        at = skip_blanks(at);
        if (*at != ',') return false;
    }
}

static bool comment_covers(const char *at, const char *end, const char *rule) {
    while ((at = memmem(at, (size_t)(end - at), marker, strlen(marker)))) {
        bool starts_word = !is_in_word(at[-1]); // the comment's opening comes before it
        at += strlen(marker);
        if (starts_word && !is_in_word(*at) && list_covers(at, rule)) return true;
    }
    return false;
}

// The end of the comment that starts here, or null. Lines of /// that are `alone` on theirs make one NatSpec comment.
static const char *comment_end(const char *at, bool alone, bool is_vyper) {
    if (is_vyper) return *at == '#' ? string_seek(at, '\n') : NULL;
    if (string_starts_with(at, "/*")) {
        const char *close = strstr(at + 2, "*/");
        return close ? close + 2 : at + strlen(at);
    }
    if (!string_starts_with(at, "//")) return NULL;
    const char *end = string_seek(at, '\n');
    if (alone && at[2] == '/')
        while (*end && string_starts_with(skip_blanks(end + 1), "///")) end = string_seek(end + 1, '\n');
    return end;
}

// Past one character of code, or a whole string literal.
static const char *code_end(const char *at) {
    char quote = *at++;
    if (quote != '"' && quote != '\'') return at;
    while (*at && *at != quote) at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

bool silence_covers(Span span, const char *rule) {
    const Source *source = span.source;
    if (!source || span.offset >= source->text.size) return false;
    const char *text = (const char *)source->text.data;
    if (!strstr(text, marker)) return false;

    unsigned line = source_line_at(source, span.offset), code_line = 0;
    bool covered_from_above = false;
    const char *stop = string_seek(text + span.offset, '\n');
    for (const char *at = text, *end; at < stop && *at; at = end) {
        end = at + 1;
        if (isspace((unsigned char)*at)) continue;
        unsigned first = source_line_at(source, (uint32_t)(at - text));
        bool alone = code_line < first;
        if (!(end = comment_end(at, alone, name_is_vyper(source->name)))) {
            end = code_end(at);
            code_line = source_line_at(source, (uint32_t)(end - 1 - text));
            if (first < line) covered_from_above = false;
            continue;
        }
        unsigned last = source_line_at(source, (uint32_t)(end - 1 - text));
        if (last + 1 < line || !comment_covers(at, end, rule)) continue;
        if (last >= line) return true;
        covered_from_above = alone;
    }
    return covered_from_above;
}

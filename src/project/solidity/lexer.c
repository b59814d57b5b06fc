#include "project/solidity/lexer.h"

static const char *skip_blanks_and_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n\f\v");
        if (text[0] == '/' && text[1] == '/') {
            text += strcspn(text, "\r\n");
        } else if (text[0] == '/' && text[1] == '*') {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
        } else {
            return text;
        }
    }
}

Token token_after(Token token) {
    const char *start = skip_blanks_and_comments(token.start + token.length), *end = start;
    if (is_in_identifier(*start)) {
        while (is_in_identifier(*end)) end++;
    } else if (is_quote(*start)) {
        for (end++; *end && *end != *start && *end != '\n'; end++)
            if (*end == '\\' && end[1]) end += end[1] == '\r' && end[2] == '\n' ? 2 : 1;
        end += *end == *start;
    } else {
        end += *start != '\0';
    }
    return (Token){start, (size_t)(end - start)};
}

bool token_is_among(Token token, const char *words) {
    for (const char *at = words; token.length && (at = memmem(at, strlen(at), token.start, token.length)); at++)
        if (at > words && at[-1] == ' ' && at[token.length] == ' ') return true;
    return false;
}

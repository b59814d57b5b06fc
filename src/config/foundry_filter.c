#include "config/foundry_filter.h"

#include <ctype.h>
#include <regex.h>

#include "base/file.h"
#include "base/platform.h"

// What an escape such as \d stands for between brackets, or null.
static const char *class_of(char letter) {
    return letter == 'd' ? "0-9" : letter == 'w' ? "[:alnum:]_" : letter == 's' ? "[:space:]" : NULL;
}

// From its opening bracket; gives what follows it. POSIX has no escapes here, but takes any character as [.c.].
static const char *add_set(Text *text, const char *at) {
    size_t opening = at[1] == '^' ? 2 : 1;
    text_append(text, at, opening);
    for (const char *first = at += opening; *at && (at == first || *at != ']');) {
        if (*at == '\\' && at[1]) {
            // Another letter is left as a class that does not exist, so that the pattern is refused.
            if (class_of(at[1]))
                text_add(text, class_of(at[1]));
            else
                text_printf(text, isalnum((unsigned char)at[1]) ? "[:%c:]" : "[.%c.]", at[1]);
            at += 2;
        } else {
            const char *end = string_starts_with(at, "[:") ? strstr(at, ":]") : NULL;
            size_t length = end ? (size_t)(end + 2 - at) : 1;
            text_append(text, at, length);
            at += length;
        }
    }
    text_append(text, at, *at != '\0');
    return at + (*at != '\0');
}

// From Rust's syntax to POSIX's. Whether a repetition is lazy makes no difference to whether there is a match.
static void add_regex(Text *text, const char *at) {
    while (*at) {
        if (*at == '[') {
            at = add_set(text, at);
        } else if (*at == '\\' && at[1]) {
            const char *members = class_of((char)tolower((unsigned char)at[1]));
            if (members)
                text_printf(text, "[%s%s]", isupper((unsigned char)at[1]) ? "^" : "", members);
            else
                text_append(text, at, 2);
            at += 2;
        } else {
            text_append(text, at, 1);
            at += string_starts_with(at, "(?:") ? 3 : strchr("*+?}", *at) && at[1] == '?' ? 2 : 1;
        }
    }
}

// A star matches slashes too.
static void add_glob(Text *text, const char *glob) {
    text_add(text, "^");
    if (string_starts_with(glob, "./")) glob += strlen("./");
    for (int braces = 0; *glob; glob++) {
        braces += (*glob == '{') - (*glob == '}');
        if (string_starts_with(glob, "**/")) {
            text_add(text, "(.*/)?");
            glob += strlen("*/");
        } else if (string_starts_with(glob, "[!")) {
            text_add(text, "[^");
            glob++;
        } else if (strchr("*?{}", *glob) || (*glob == ',' && braces)) {
            text_add(text, *glob == '*' ? ".*" : *glob == '?' ? "." : *glob == '{' ? "(" : *glob == '}' ? ")" : "|");
        } else {
            text_printf(text, strchr(".+()|^$\\", *glob) ? "\\%c" : "%c", *glob);
        }
    }
    text_add(text, "$");
}

static bool match(bool *matches, const char *pattern, bool is_glob, const char *name) {
    static const char any_case[] = "(?i)";
    bool ignores_case = string_starts_with(pattern, any_case);
    Text text = {0};
    (is_glob ? add_glob : add_regex)(&text, pattern + (ignores_case ? strlen(any_case) : 0));
    regex_t regex;
    int flags = platform_regex_flags() | REG_NOSUB | (ignores_case ? REG_ICASE : 0);
    bool is_valid = !regcomp(&regex, text_string(&text), flags);
    text_free(&text);
    if (!is_valid) return false;
    *matches = !regexec(&regex, name, 0, NULL, 0);
    regfree(&regex);
    return true;
}

bool foundry_filter(Arena *arena, const char **key, const json_t *settings, const char *what, const char *name,
                    Error *error) {
    for (int excludes = 0; excludes < 2; excludes++) {
        *key = arena_printf(arena, "%smatch_%s", excludes ? "no_" : "", what);
        const char *pattern = json_string_at(settings, *key);
        bool matches = !excludes;
        bool is_path = pattern && string_equal(what, "path");
        if (pattern &&
            !match(&matches, pattern, is_path, is_path && *pattern == '/' ? path_absolute(arena, name) : name))
            return FAIL(error, "assay cannot read the pattern of %s: %s", *key, pattern);
        matches |= is_path && strstr(path_name(name), pattern);
        if (matches == excludes) return true;
    }
    *key = NULL;
    return true;
}
bool foundry_filter_contract(Arena *arena, const char **key, const json_t *settings, const char *path, const char *name,
                             Error *error) {
    return foundry_filter(arena, key, settings, "contract", name, error) &&
           (*key || foundry_filter(arena, key, settings, "path", path, error));
}

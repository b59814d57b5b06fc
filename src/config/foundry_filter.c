#include "config/foundry_filter.h"

#include <regex.h>

#include "base/file.h"
#include "base/platform.h"

// Rust's syntax is POSIX's, apart from these.
static void add_regex(Text *text, const char *pattern) {
    static const char *const spellings[][2] = {{"\\\\", "\\\\"}, {"\\d", "[0-9]"}, {"\\w", "[[:alnum:]_]"},
                                               {"(?:", "("},     {".*?", ".*"},    {".+?", ".+"}};
    while (*pattern) {
        size_t i = 0;
        while (i < COUNT_OF(spellings) && !string_starts_with(pattern, spellings[i][0])) i++;
        if (i == COUNT_OF(spellings)) {
            text_append(text, pattern++, 1);
        } else {
            text_add(text, spellings[i][1]);
            pattern += strlen(spellings[i][0]);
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

#include "project/vyper/imports.h"

#include "base/vector.h"

// A dotted name, or one other character; empty at the end of the statement. Within brackets, that spans lines.
static const char *next_word(Arena *arena, const char **at, bool is_bracketed) {
    for (;; *at += strcspn(*at, "\n")) {
        *at += strspn(*at, is_bracketed ? " \t\r\n" : " \t\r");
        if (**at != '#') break;
    }
    const char *start = *at;
    while (is_in_identifier(**at) || **at == '.') ++*at;
    if (*at == start && *start && *start != '\n') ++*at;
    return arena_substring(arena, start, (size_t)(*at - start));
}

static const char *path_of(Arena *arena, const char *package, const char *name) {
    Text path = {0};
    size_t dots = strspn(package, ".");
    for (size_t i = 0; i < dots; i++) text_add(&path, i ? "../" : "./");
    size_t start = path.length;
    text_printf(&path, "%s%s%s", package + dots, package[dots] ? "." : "", name);
    for (char *dot = path.data + start; (dot = strchr(dot, '.'));) *dot = '/';
    return text_finish(&path, arena);
}

// A line of a docstring may pass for an import too, which does no harm.
Strings vyper_imports(Arena *arena, const char *text) {
    VECTOR(const char *) paths = {0};
    for (const char *at = text; *(at += strspn(at, "\n")); at += strcspn(at, "\n")) {
        if (!string_starts_with(at, "from ") && !string_starts_with(at, "import ")) continue;
        bool has_package = *next_word(arena, &at, false) == 'f', is_bracketed = false, starts_name = true;
        const char *package = has_package ? next_word(arena, &at, false) : "";
        if (has_package && !string_equal(next_word(arena, &at, false), "import")) continue;
        for (const char *word; *(word = next_word(arena, &at, is_bracketed)) && *word != ')';) {
            is_bracketed |= *word == '(';
            if (starts_name && is_in_identifier(*word)) vector_push(&paths, path_of(arena, package, word));
            starts_name = *word == ',' || *word == '(';
        }
    }
    Strings imports = {ARENA_COPY_ITEMS(arena, paths), paths.count};
    vector_free(&paths);
    return imports;
}

#include "project/trust.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/process.h"
#include "base/vector.h"
#include "project/load/answer.h"

Strings compiler_stores(Arena *arena) {
    static const struct {
        const char *variable, *folder;
    } stores[] = {
        {"VIRTUAL_ENV", ".solc-select/artifacts"},
        {"HOME", ".solc-select/artifacts"},
        {"HOME", ".svm"},
        {"XDG_DATA_HOME", "svm"},
        {"HOME", ".local/share/svm"},
    };
    const char **folders = ARENA_ARRAY(arena, const char *, COUNT_OF(stores));
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        const char *base = getenv(stores[i].variable);
        if (base && base[0] == '/') folders[count++] = path_join(arena, base, stores[i].folder);
    }
    return (Strings){folders, count};
}

static const char *note_path(Arena *arena, const char *path) {
    return answer_path(arena, path_absolute(arena, path), 0, "named by the user");
}

void trust_note(Arena *arena, const char *path) {
    const char *note = note_path(arena, path);
    if (!file_exists(note)) answer_remember(note, (Bytes){0});
}

static bool lies_in(Arena *arena, const char *path, const char *folder) {
    return string_starts_with(path_absolute(arena, path), path_join(arena, path_absolute(arena, folder), ""));
}

// True for a compiler that the user has installed or named. `stem` is how the names of its kind start, such as "solc".
// A path without a slash means the program of that name in PATH.
// The name matters too: a project can choose the compiler's arguments, and so could give an interpreter its script.
static bool trust_is_users(Arena *arena, const char *path, const char *stem) {
    if (!strchr(path, '/')) return string_starts_with(path, stem);
    if (file_exists(note_path(arena, path))) return true;
    if (!string_starts_with(path_name(path), stem)) return false;
    const char *namesake = process_find(arena, path_name(path));
    bool is_users = namesake && file_is_same(namesake, path);
    Strings stores = compiler_stores(arena);
    FOR_EACH (store, &stores) is_users |= lies_in(arena, path, *store);
    return is_users;
}

bool trust_check(Trust trust, const char *path, const char *stem, const char *chooser, Error *error) {
    Arena arena = {0};
    bool is_allowed = trust == TRUST_ALL || trust_is_users(&arena, path, stem);
    arena_free(&arena);
    if (is_allowed) return true;
    error_format(error, "%s names a program to compile with: ", chooser);
    text_add_printable(&error->text, path);
    text_printf(&error->text, "\nassay does not run a program of a project's choice. To let it, give --trust all.");
    return false;
}

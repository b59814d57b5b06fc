#include "project/load/tree.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/vector.h"

// The tests that assay wrote there import the code as it was. It is known by a saved finding and its test, or by a
// model's harness, since a run removes the reports before it builds.
static bool is_out_folder(Arena *arena, const char *folder) {
    Strings findings = file_list(arena, path_join(arena, folder, "findings"));
    FOR_EACH (name, &findings)
        if (string_ends_with(*name, ".json") &&
            file_exists(arena_printf(arena, "%s/tests/%.*s.t.sol", folder, (int)strcspn(*name, "."), *name)))
            return true;
    Strings harnesses = file_list(arena, path_join(arena, folder, "harness"));
    FOR_EACH (name, &harnesses)
        if (fnmatch("*Invariants-????????.t.sol", *name, 0) == 0) return true;
    return false;
}

// Without `skipped`, only .git is left out.
static Strings walk(Arena *arena, const char *folder, const char *ending, const Strings *skipped) {
    VECTOR(const char *) found = {0}, folders = {0};
    Map seen = {0}; // links may lead in a circle
    vector_push(&folders, folder);
    for (size_t i = 0; i < folders.count; i++) {
        if (!map_add(&seen, hash_string(path_absolute(arena, folders.items[i])))) continue;
        if (access(folders.items[i], R_OK | X_OK) != 0 && errno == EACCES) vector_push(&found, folders.items[i]);
        Strings names = (skipped ? file_list : file_list_all)(arena, folders.items[i]);
        FOR_EACH (name, &names) {
            const char *path = path_join(arena, folders.items[i], *name);
            if (!file_is_folder(path)) {
                if (string_ends_with_any_case(*name, ending)) vector_push(&found, path);
            } else if (skipped ? !string_equal(*name, "node_modules") && !strings_contain(*skipped, path) &&
                                     !is_out_folder(arena, path)
                               : !string_equal(*name, ".git")) {
                vector_push(&folders, path);
            }
        }
    }
    Strings paths = {ARENA_COPY_ITEMS(arena, found), found.count};
    vector_free(&found);
    vector_free(&folders);
    map_free(&seen);
    return paths;
}

Strings files_under(Arena *arena, const char *folder, const char *ending, Strings skipped) {
    return walk(arena, folder, ending, &skipped);
}

Strings all_files_under(Arena *arena, const char *folder) {
    return walk(arena, folder, "", NULL);
}

#include "store/stored.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vector.h"

enum { NAME_LIMIT = 80 };

const char *stored_name(Arena *arena, const char *name) {
    char *safe = arena_substring(arena, name, MIN(strlen(name), NAME_LIMIT));
    for (char *character = safe; *character; character++)
        if (!isalnum((unsigned char)*character)) *character = '_';
    return safe;
}

static void tidy(const char *out) {
    static const char *const parts[] = {".", "corpus", "findings", "tests", "cluster"};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) file_remove_drafts(path_join(&arena, out, parts[i]));
    arena_free(&arena);
}

int stored_lock(const char *out, Error *error) {
    if (!file_make_folders(out, error)) return -1;
    int folder = open(out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && access(out, W_OK) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0) {
        tidy(out);
        return folder;
    }
    if (errno == EWOULDBLOCK)
        error_format(error, "another assay is using %s: wait for it, or choose another --out", out);
    else
        error_format(error, "cannot use %s for output: %s", out, strerror(errno));
    if (folder >= 0) close(folder);
    return -1;
}

bool stored_remove_reports(const char *out, Strings names, Error *error) {
    if (!file_is_folder(out)) return true;
    int folder = stored_lock(out, error);
    if (folder < 0) return false;
    bool are_gone = true;
    FOR_EACH (name, &names)
        if (unlinkat(folder, *name, 0) != 0 && errno != ENOENT)
            are_gone = FAIL(error, "cannot replace %s/%s: %s", out, *name, strerror(errno));
    close(folder);
    return are_gone;
}

#include "campaign/stored.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

enum { NAME_LIMIT = 80 };

bool stored_check_format(const json_t *document, int newest, const char *path, Error *error) {
    json_int_t format = json_integer_value(json_object_get(document, "format"));
    if (format < 1) return FAIL(error, "%s was not written by assay: it has no format number", path);
    if (format <= newest) return true;
    return FAIL(error, "%s has format %lld, from a newer assay; this one reads up to format %d", path, format, newest);
}

const char *stored_name(Arena *arena, const char *name) {
    char *safe = arena_substring(arena, name, MIN(strlen(name), NAME_LIMIT));
    for (char *character = safe; *character; character++)
        if (!isalnum((unsigned char)*character)) *character = '_';
    return safe;
}

int stored_lock(const char *out, Error *error) {
    if (!file_make_folders(out, error)) return -1;
    int folder = open(out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && access(out, W_OK) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0) return folder;
    if (errno == EWOULDBLOCK)
        error_format(error, "another assay is using %s: wait for it, or choose another --out", out);
    else
        error_format(error, "cannot use %s for output: %s", out, strerror(errno));
    if (folder >= 0) close(folder);
    return -1;
}

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/platform.h"

#define DRAFT_PREFIX ".draft-"

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

double file_written_at(const char *path) {
    struct stat status;
    if (stat(path, &status)) return 0;
    struct timespec written = platform_written_at(&status);
    return (double)written.tv_sec + (double)written.tv_nsec / 1e9;
}

bool file_is_same(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool read_stream(Arena *arena, Bytes *contents, FILE *stream, int limit, Error *error) {
    struct stat status;
    if (fstat(fileno(stream), &status)) return FAIL(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode)) return FAIL(error, S_ISDIR(status.st_mode) ? "it is a folder" : "not a regular file");
    if (status.st_size > limit) return FAIL(error, "it is over the limit of %d MiB", limit >> 20);
    uint8_t *data = arena_take(arena, (size_t)status.st_size + 1);
    size_t size = fread(data, 1, (size_t)status.st_size, stream);
    if (ferror(stream)) return FAIL(error, "%s", strerror(errno));
    data[size] = '\0';
    *contents = (Bytes){data, size};
    return true;
}

bool file_read_within(Arena *arena, Bytes *contents, const char *path, int limit, Error *error) {
    // Without O_NONBLOCK, opening a named pipe waits for a writer. Regular files ignore the flag.
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    FILE *stream = memory_checked(fdopen(descriptor, "rb"));
    bool read = read_stream(arena, contents, stream, limit, error);
    fclose(stream);
    return read || FAIL_WITHIN(error, "cannot read %s", path);
}

const char *file_read_text_within(Arena *arena, const char *path, int limit, Error *error) {
    Bytes contents;
    if (!file_read_within(arena, &contents, path, limit, error)) return NULL;
    const char *text = (const char *)contents.data;
    if (strlen(text) != contents.size) {
        error_format(error, "%s is not UTF-8 text (it holds NUL bytes, as UTF-16 does): save it as UTF-8", path);
        return NULL;
    }
    return string_starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

const char *file_peek_text(Arena *arena, const char *path) {
    Error unreadable = {0};
    const char *text = file_read_text(arena, path, &unreadable);
    error_free(&unreadable);
    return text;
}

bool file_check_utf8(const char *text, const char *path, Error *error) {
    size_t valid = utf8_valid_size(bytes_of_string(text));
    return !text[valid] || FAIL(error, "%s:%zu: not UTF-8 text: save it as UTF-8", path, string_line_at(text, valid));
}

bool file_check_path(const char *path, Error *error) {
    Arena arena = {0};
    if (!path[utf8_valid_size(bytes_of_string(path))]) path = path_absolute(&arena, path);
    bool is_utf8 = !path[utf8_valid_size(bytes_of_string(path))];
    if (!is_utf8) {
        error_format(error, "this path is not UTF-8, so no report could name it; rename it: ");
        text_add_printable(&error->text, path);
    }
    arena_free(&arena);
    return is_utf8;
}

static bool copy_file(FILE *to, const char *path) {
    FILE *from = fopen(path, "rbe");
    if (!from) return false;
    char buffer[1 << 16];
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, from)) && fwrite(buffer, size, 1, to);) continue;
    bool copied = !ferror(from) && !ferror(to);
    fclose(from);
    return copied;
}

// `start` is a file whose contents come first, or null.
static bool write_new(const char *path, const char *mode, const char *start, Bytes contents) {
    FILE *stream = fopen(path, mode);
    if (!stream) return false;
    bool written = (!start || copy_file(stream, start)) &&
                   (!contents.size || fwrite(contents.data, contents.size, 1, stream) == 1);
    written = written && fflush(stream) == 0 && fsync(fileno(stream)) == 0; // or a power cut could leave it empty
    return fclose(stream) == 0 && written;
}

static bool replace(const char *path, const char *start, Bytes contents, Error *error) {
    Arena arena = {0};
    const char *folder = path_folder(&arena, path);
    const char *draft = arena_printf(&arena, "%s/" DRAFT_PREFIX "%" PRIu64, folder, platform_thread_id());
    bool written = file_make_folders(folder, error);
    if (written && (!write_new(draft, "wbe", start, contents) || rename(draft, path))) {
        written = FAIL(error, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    arena_free(&arena);
    return written;
}

bool file_write(const char *path, Bytes contents, Error *error) {
    return replace(path, NULL, contents, error);
}

bool file_create(const char *path, Bytes contents, Error *error) {
    Arena arena = {0};
    bool has_folder = file_make_folders(path_folder(&arena, path), error);
    arena_free(&arena);
    if (!has_folder) return false;
    if (write_new(path, "wbxe", NULL, contents)) return true;
    int fault = errno;
    if (fault != EEXIST) unlink(path);
    return FAIL(error, "cannot write %s: %s", path, strerror(fault));
}

bool file_extend(const char *path, Bytes more, Error *error) {
    return replace(path, path, more, error);
}

bool file_append(const char *path, Bytes contents, Error *error) {
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    errno = descriptor < 0 ? errno : ENOSPC; // which is what a short write means
    bool written = descriptor >= 0 && write(descriptor, contents.data, contents.size) == (ssize_t)contents.size;
    if (!written) error_format(error, "cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0) close(descriptor);
    return written;
}

bool file_make_folders(const char *path, Error *error) {
    if (file_is_folder(path)) return true;
    Arena arena = {0};
    const char *parent = path_folder(&arena, path);
    bool made = string_equal(parent, path) || file_make_folders(parent, error);
    if (made && mkdir(path, 0777) && !(errno == EEXIST && file_is_folder(path)))
        made = FAIL(error, "cannot make the folder %s: %s", path, strerror(errno));
    arena_free(&arena);
    return made;
}

static int remove_visited(const char *path, const struct stat *status UNUSED, int kind UNUSED,
                          struct FTW *walk UNUSED) {
    return remove(path);
}

bool file_remove(const char *path) {
    return nftw(path, remove_visited, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

void file_remove_drafts(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (string_starts_with(entry->d_name, DRAFT_PREFIX)) unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int is_child(const struct dirent *entry) {
    return !string_equal(entry->d_name, ".") && !string_equal(entry->d_name, "..");
}

static Strings list(Arena *arena, const char *folder, int (*is_wanted)(const struct dirent *entry)) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_wanted, alphasort);
    if (count < 0) return (Strings){0};
    const char **names = ARENA_ARRAY(arena, const char *, (size_t)count);
    for (int i = 0; i < count; i++) {
        names[i] = arena_string(arena, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return (Strings){names, (size_t)count};
}

Strings file_list(Arena *arena, const char *folder) {
    return list(arena, folder, is_visible);
}

Strings file_list_all(Arena *arena, const char *folder) {
    return list(arena, folder, is_child);
}

char *path_join(Arena *arena, const char *folder, const char *name) {
    if (name[0] == '/' || !folder[0]) return arena_string(arena, name);
    return arena_printf(arena, "%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", name);
}

char *path_folder(Arena *arena, const char *path) {
    return arena_string(arena, dirname(arena_string(arena, path)));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_ends_with(const char *path, const char *end) {
    if (!string_ends_with(path, end)) return false;
    size_t start = strlen(path) - strlen(end);
    return !start || path[start - 1] == '/';
}

char *path_absolute(Arena *arena, const char *path) {
    char buffer[PATH_MAX];
    if (realpath(path, buffer)) return arena_string(arena, buffer);
    const char *parent = path_folder(arena, path), *name = path_name(path);
    if (string_equal(parent, path)) return arena_string(arena, path); // the working folder is gone
    if (!name[0] && path[0]) return path_absolute(arena, arena_substring(arena, path, strlen(path) - 1));
    char *folder = path_absolute(arena, parent);
    if (string_equal(name, "..")) return path_folder(arena, folder);
    if (!name[0] || string_equal(name, ".")) return folder;
    char *joined = path_join(arena, folder, name); // which may exist, if the path went through `absent/..`
    return realpath(joined, buffer) ? arena_string(arena, buffer) : joined;
}

char *path_relative(Arena *arena, const char *from, const char *to) {
    from = path_join(arena, from, "");
    to = path_join(arena, to, "");
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    Text way = {0};
    for (const char *rest = from + shared; *rest; rest++)
        if (*rest == '/') text_add(&way, "../");
    text_add(&way, to + shared);
    char *relative = way.length ? arena_substring(arena, way.data, way.length - 1) : arena_string(arena, ".");
    text_free(&way);
    return relative;
}

const char *path_within(Arena *arena, const char *folder, const char *absolute) {
    const char *relative = path_relative(arena, folder, absolute);
    return string_equal(relative, "..") || string_starts_with(relative, "../") ? absolute : relative;
}

char *path_in_cache(Arena *arena, const char *name) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/') return arena_printf(arena, "%s/assay/%s", cache, name);
    const struct passwd *user = home && home[0] ? NULL : getpwuid(getuid());
    return arena_printf(arena, "%s/.cache/assay/%s", user ? user->pw_dir : home ? home : ".", name);
}

const char *path_from_here(Arena *arena, const char *absolute) {
    return path_within(arena, path_absolute(arena, "."), absolute);
}

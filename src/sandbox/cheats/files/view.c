#include "sandbox/cheats/files/view.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/platform.h"
#include "sandbox/cheats/files/clock.h"
#include "sandbox/cheats/maps.h"

#define ENTRIES "files"        // from a path to an Entry
#define PIECES "file contents" // from a path and a number to what one write added

// An entry hides all that the disk has at its path and below. That of a removed file is absent.
typedef struct Entry {
    uint64_t kind, size, pieces, modified;
} Entry;

static const Entry *entry_at(const Cheat *cheat, const char *path, size_t length) {
    Bytes value;
    bool exists = cheat_map_get(cheat->sandbox, ENTRIES, (Bytes){(const uint8_t *)path, length}, &value);
    return exists ? (const Entry *)value.data : NULL;
}

static void set_entry(const Cheat *cheat, const char *path, Entry entry) {
    entry.modified = cheat_clock_peek(cheat) / 1000;
    cheat_map_set(cheat->sandbox, ENTRIES, bytes_of_string(path), BYTES_OF(entry));
}

static Bytes piece_key(const Cheat *cheat, const char *path, uint64_t index) {
    return bytes_join(cheat_arena(cheat), BYTES_OF(index), bytes_of_string(path));
}

bool path_is_in(const char *path, const char *folder) {
    size_t length = string_equal(folder, "/") ? 0 : strlen(folder);
    return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

// Where assay's build has the file that forge's would have at this path; null outside `out`.
static const char *built_path(const Cheat *cheat, const char *path) {
    const Project *project = cheat_project(cheat);
    if (!project->built_out || !path_is_in(path, project->out)) return NULL;
    return arena_printf(cheat_arena(cheat), "%s/%s", project->built_out, path + strlen(project->out));
}

bool view_is_built(const Cheat *cheat, const char *path) {
    const char *built = built_path(cheat, path);
    return built && !strstr(path, "/../") && file_exists(built);
}

static FileInfo inspect_disk(const char *path) {
    struct stat status;
    if (lstat(path, &status)) return (FileInfo){.kind = FILE_ABSENT, .fault = errno};
    mode_t mode = status.st_mode;
    return (FileInfo){
        .kind = S_ISREG(mode)   ? FILE_REGULAR
                : S_ISDIR(mode) ? FILE_FOLDER
                : S_ISLNK(mode) ? FILE_LINK
                                : FILE_SPECIAL,
        .on_disk = path,
        .size = (uint64_t)status.st_size,
        .modified = (uint64_t)MAX(status.st_mtime, 0),
        .accessed = (uint64_t)MAX(status.st_atime, 0),
        .created = platform_created_at(path),
        .is_read_only = !(mode & (S_IWUSR | S_IWGRP | S_IWOTH)),
    };
}

FileInfo view_inspect(const Cheat *cheat, const char *path) {
    const Entry *entry = entry_at(cheat, path, strlen(path));
    if (entry)
        return (FileInfo){(FileKind)entry->kind, ENOENT,          NULL, entry->size, entry->modified,
                          entry->modified,       entry->modified, false};
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        if ((entry = entry_at(cheat, path, (size_t)(slash - path))))
            return (FileInfo){.kind = FILE_ABSENT, .fault = entry->kind == FILE_REGULAR ? ENOTDIR : ENOENT};
    // A link must never be hidden, since the paths below it would still lead through it.
    FileInfo own = inspect_disk(path);
    const char *built = own.kind == FILE_LINK ? NULL : built_path(cheat, path);
    FileInfo artifact = built ? inspect_disk(built) : own;
    return artifact.kind == FILE_ABSENT ? own : artifact;
}

const char *view_link_target(const Cheat *cheat, const FileInfo *link) {
    char target[PATH_MAX];
    ssize_t length = readlink(link->on_disk, target, sizeof target);
    return length > 0 ? arena_substring(cheat_arena(cheat), target, (size_t)length) : NULL;
}

// realpath() would not do: it gives up on a path that is absent or too long, and leaves the links in that.
const char *view_resolve(const Cheat *cheat, const char *path) {
    enum { LINK_LIMIT = 40 };
    Arena *arena = cheat_arena(cheat);
    const char *resolved = path[0] == '/' ? "/" : cheat_project(cheat)->root;
    for (unsigned links = 0; *(path += strspn(path, "/"));) {
        const char *name = arena_substring(arena, path, strcspn(path, "/"));
        path += strlen(name);
        if (string_equal(name, "..")) resolved = path_folder(arena, resolved);
        if (string_equal(name, ".") || string_equal(name, "..")) continue;
        const char *next = path_join(arena, resolved, name);
        if (strlen(next) >= PATH_MAX) return NULL;
        FileInfo info = view_inspect(cheat, next);
        if (info.kind != FILE_LINK) {
            resolved = next;
            continue;
        }
        const char *target = view_link_target(cheat, &info);
        if (!target || ++links > LINK_LIMIT) return NULL;
        if (target[0] == '/') resolved = "/";
        path = arena_printf(arena, "%s/%s", target, path);
    }
    return resolved;
}

static void add_names(const Cheat *cheat, json_t *names, const char *folder) {
    Strings listed = file_list_all(cheat_arena(cheat), folder);
    FOR_EACH (name, &listed) json_object_set_new_nocheck(names, *name, json_true());
}

Strings view_list(const Cheat *cheat, const char *path) {
    Arena *arena = cheat_arena(cheat);
    const Project *project = cheat_project(cheat);
    json_t *names = json_object();
    if (view_inspect(cheat, path).on_disk) {
        add_names(cheat, names, path);
        if (built_path(cheat, path)) add_names(cheat, names, built_path(cheat, path));
        if (project->built_out && string_equal(path_folder(arena, project->out), path))
            json_object_set_new_nocheck(names, path_name(project->out), json_true());
    }
    const char *prefix = path_join(arena, path, "");
    FOR_EACH_ENTRY (entry, cheat->sandbox, ENTRIES) {
        Bytes name = bytes_after(entry.key, strlen(prefix));
        if (!name.size || memcmp(entry.key.data, prefix, strlen(prefix)) != 0 || memchr(name.data, '/', name.size))
            continue;
        if (((const Entry *)entry.value.data)->kind == FILE_ABSENT)
            json_object_deln(names, (const char *)name.data, name.size);
        else
            json_object_setn_new_nocheck(names, (const char *)name.data, name.size, json_true());
    }
    Strings sorted = document_sorted_keys(arena, names);
    for (size_t i = 0; i < sorted.count; i++) ((const char **)sorted.items)[i] = arena_string(arena, sorted.items[i]);
    json_decref(names);
    return sorted;
}

static int read_disk(uint8_t *data, size_t *size, const char *path, uint64_t offset) {
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    ssize_t got = file < 0 ? -1 : pread(file, data, *size, (off_t)offset);
    int fault = got < 0 ? errno : 0;
    if (file >= 0) close(file);
    *size = (size_t)MAX(got, 0);
    return fault;
}

static void read_overlay(const Cheat *cheat, uint8_t *data, size_t size, const char *path, uint64_t offset) {
    Bytes piece;
    for (uint64_t i = 0; size && cheat_map_get(cheat->sandbox, PIECES, piece_key(cheat, path, i), &piece); i++) {
        Bytes wanted = bytes_after(piece, offset);
        offset -= piece.size - wanted.size;
        wanted.size = MIN(wanted.size, size);
        if (wanted.size) data = bytes_put(data, wanted.data, wanted.size);
        size -= wanted.size;
    }
}

int view_read(const Cheat *cheat, Bytes *contents, const char *path, uint64_t offset, size_t limit) {
    FileInfo info = view_inspect(cheat, path);
    if (info.kind != FILE_REGULAR)
        return info.kind == FILE_ABSENT ? info.fault : info.kind == FILE_FOLDER ? EISDIR : EINVAL;
    if (built_path(cheat, path)) cheat->sandbox->cheats.has_read_artifact = true;
    size_t size = MIN(info.size - MIN(offset, info.size), limit);
    uint8_t *data = arena_take(cheat_arena(cheat), size + 1);
    int fault = info.on_disk ? read_disk(data, &size, info.on_disk, offset) : 0;
    if (!info.on_disk) read_overlay(cheat, data, size, path, offset);
    data[size] = '\0';
    *contents = (Bytes){data, size};
    return fault;
}

static int check_parent(const Cheat *cheat, const char *path) {
    FileInfo parent = view_inspect(cheat, path_folder(cheat_arena(cheat), path));
    return parent.kind == FILE_FOLDER ? 0 : parent.kind == FILE_ABSENT ? parent.fault : ENOTDIR;
}

int view_write(const Cheat *cheat, const char *path, Bytes contents, bool appends) {
    FileInfo info = view_inspect(cheat, path);
    int fault = info.kind == FILE_FOLDER ? EISDIR : check_parent(cheat, path);
    if (fault) return fault;
    Entry entry = {.kind = FILE_REGULAR};
    if (appends && info.kind == FILE_REGULAR && info.on_disk) {
        Bytes earlier = {0};
        if ((fault = view_read(cheat, &earlier, path, 0, SIZE_MAX))) return fault;
        contents = bytes_join(cheat_arena(cheat), earlier, contents);
    } else if (appends && info.kind == FILE_REGULAR) {
        entry = *entry_at(cheat, path, strlen(path));
    }
    cheat_map_set(cheat->sandbox, PIECES, piece_key(cheat, path, entry.pieces++), contents);
    entry.size += contents.size;
    set_entry(cheat, path, entry);
    return 0;
}

int view_make_folder(const Cheat *cheat, const char *path) {
    int fault = view_inspect(cheat, path).kind != FILE_ABSENT ? EEXIST : check_parent(cheat, path);
    if (!fault) set_entry(cheat, path, (Entry){.kind = FILE_FOLDER});
    return fault;
}

void view_remove(const Cheat *cheat, const char *path) {
    if (view_inspect(cheat, path).kind == FILE_FOLDER) {
        const char *prefix = path_join(cheat_arena(cheat), path, "");
        FOR_EACH_ENTRY (entry, cheat->sandbox, ENTRIES)
            if (entry.key.size > strlen(prefix) && !memcmp(entry.key.data, prefix, strlen(prefix)))
                cheat_map_remove(cheat->sandbox, ENTRIES, entry.key);
    }
    set_entry(cheat, path, (Entry){.kind = FILE_ABSENT});
}

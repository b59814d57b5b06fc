#include "sandbox/cheats/files/access.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>

#include "base/file.h"

enum { MAY_READ = 1, MAY_WRITE = 2 };

static unsigned rights_of(const json_t *access) {
    const char *word = json_is_string(access) ? json_string_value(access) : "";
    if (json_is_true(access) || string_equal(word, "read-write")) return MAY_READ | MAY_WRITE;
    return string_equal(word, "read") ? MAY_READ : string_equal(word, "write") ? MAY_WRITE : 0;
}

static json_t *parse_permissions(const void *text, Error *error) {
    return json_parse(text, "fs_permissions", error);
}

// The entries with the longest path decide together.
static unsigned rights_at(const Cheat *cheat, const char *path) {
    const Project *project = cheat_project(cheat);
    const char *own = cheat->sandbox->subject->rules.cheats.permissions;
    const json_t *entries = own ? memo_make(project->memo, own, parse_permissions, own, cheat_fault(cheat))
                                : json_at(project->forge_config, "fs_permissions");
    size_t longest = 0;
    unsigned rights = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *folder = json_string_at(entry, "path") ? view_resolve(cheat, json_string_at(entry, "path")) : NULL;
        if (!folder || !path_is_in(path, folder) || strlen(folder) < longest) continue;
        rights = (strlen(folder) == longest ? rights : 0) | rights_of(json_at(entry, "access"));
        longest = strlen(folder);
    }
    return rights;
}

static bool is_granted_by_user(const Cheat *cheat, const char *path) {
    const Grants *grants = &cheat_project(cheat)->request.grants;
    for (size_t i = 0; i < grants->path_count; i++)
        if (path_is_in(path, path_absolute(cheat_arena(cheat), grants->paths[i]))) return true;
    return false;
}

static bool leads_to_configuration(const Cheat *cheat, const char *path) {
    const char *configuration = path_join(cheat_arena(cheat), cheat_project(cheat)->root, "foundry.toml");
    size_t length = strlen(path);
    return !strncasecmp(path, configuration, length) && (!configuration[length] || configuration[length] == '/');
}

const char *access_path(const Cheat *cheat, Bytes path, FileAccess access) {
    enum { WORK = 1 << 10 }; // of the system calls
    const char *given = (const char *)unicode_repaired(cheat_arena(cheat), path).data;
    const char *root = cheat_project(cheat)->root;
    bool has_nul = path.size && memchr(path.data, '\0', path.size);
    const char *resolved = has_nul || path.size >= PATH_MAX ? NULL : view_resolve(cheat, given);
    cheat_toil(cheat, WORK + cheat_arena(cheat)->size);
    if (!resolved) {
        cheat_fail(cheat, has_nul ? "file name contained an unexpected NUL byte"
                                  : "the path is too long, or leads through too many links");
    } else if (access != ACCESS_ANY && !(rights_at(cheat, resolved) & (access == ACCESS_READ ? MAY_READ : MAY_WRITE))) {
        const char *within = resolved + strlen(root);
        cheat_fail(cheat, "the path %s is not allowed to be accessed for %s operations",
                   path_is_in(resolved, root) ? within + (*within == '/') : given,
                   access == ACCESS_READ ? "read" : "write");
    } else if (!path_is_in(resolved, root) && !is_granted_by_user(cheat, resolved)) {
        cheat_refuse(cheat, "the path %s leads out of the project's folder; to allow that, pass --allow-path DIR",
                     given);
    } else if (access == ACCESS_REPLACE && leads_to_configuration(cheat, resolved)) {
        cheat_fail(cheat, "access to `foundry.toml` is not allowed");
    } else {
        return resolved;
    }
    return NULL;
}

// These are the user's, not the project's. Read as files, their secrets would not be masked.
static bool may_hold_credentials(const char *path) {
    const char *name = path_name(path);
    bool is_example = string_ends_with(name, ".example") || string_ends_with(name, ".sample");
    return string_equal(name, ".env") || (string_starts_with(name, ".env.") && !is_example) ||
           (string_equal(name, "config") && strstr(path, "/.git/"));
}

bool access_check_contents(const Cheat *cheat, const char *path) {
    FileInfo info = view_inspect(cheat, path);
    if (info.kind == FILE_SPECIAL)
        cheat_refuse(cheat, "%s is a pipe, a socket or a device, which assay does not read", path);
    else if (info.kind == FILE_REGULAR && info.on_disk && may_hold_credentials(path) &&
             !is_granted_by_user(cheat, path))
        cheat_refuse(cheat, "%s may hold credentials; to let it be read, name it with --allow-path", path);
    else if (info.kind == FILE_REGULAR && info.size > DATA_SIZE_LIMIT)
        cheat_refuse(cheat, "%s is over assay's limit of %d MiB", path, DATA_SIZE_LIMIT >> 20);
    else
        return true;
    return false;
}

const char *access_reason(const Cheat *cheat, int fault) {
    return arena_printf(cheat_arena(cheat), "%s (os error %d)", strerror(fault), fault);
}

bool access_check(const Cheat *cheat, int fault, const char *action, const char *path) {
    return !fault || CHEAT_FAIL(cheat, "failed to %s %s: %s", action, string_quoted(cheat_arena(cheat), path),
                                access_reason(cheat, fault));
}

bool access_read(const Cheat *cheat, Bytes *contents, const char *path) {
    if (!access_check_contents(cheat, path)) return false;
    int fault = view_read(cheat, contents, path, 0, DATA_SIZE_LIMIT);
    if (!fault) cheat_toil(cheat, contents->size);
    return access_check(cheat, fault, fault == EISDIR ? "read from" : "open file", path);
}

bool access_read_text(const Cheat *cheat, Bytes *contents, const char *path) {
    if (!access_read(cheat, contents, path)) return false;
    size_t valid = utf8_valid_size(*contents);
    return valid == contents->size ||
           CHEAT_FAIL(cheat, "failed to read from %s: invalid utf-8 sequence of 1 bytes from index %zu",
                      string_quoted(cheat_arena(cheat), path), valid);
}

const json_t *access_read_json(const Cheat *cheat, const char *path) {
    Bytes text;
    return access_read(cheat, &text, path) ? cheat_document(cheat, text, NOTATION_JSON) : NULL;
}

bool access_write(const Cheat *cheat, const char *path, Bytes contents, bool appends) {
    if (appends && !access_check_contents(cheat, path)) return false; // what it holds is copied to the overlay
    if (contents.size <= DATA_SIZE_LIMIT)
        return access_check(cheat, view_write(cheat, path, contents, appends), "open file", path);
    cheat_refuse(cheat, "%s would be over assay's limit of %d MiB", path, DATA_SIZE_LIMIT >> 20);
    return false;
}

// The files as a suite sees them: the disk, under an overlay that takes all its writes. The overlay belongs to the
// state, as in maps.h. The project's `out` folder also shows the artifacts of assay's own build.
//
// Nothing here asks what is allowed: see access.h. Each path must come from view_resolve().
#pragma once

#include "sandbox/cheats/data/data.h"

typedef enum FileKind { FILE_ABSENT, FILE_REGULAR, FILE_FOLDER, FILE_LINK, FILE_SPECIAL } FileKind;

typedef struct FileInfo {
    FileKind kind;
    int fault;           // the error number, if it is absent
    const char *on_disk; // where it really is; null if it is in the overlay
    uint64_t size;
    uint64_t modified, accessed, created; // in seconds since 1970
    bool is_read_only;
} FileInfo;

// From the project's root, to an absolute path without links, `.` or `..`, whether or not the file exists. Null if
// there are too many links.
const char *view_resolve(const Cheat *cheat, const char *path);

// True if a path is the folder, or lies in it. Both must be resolved.
bool path_is_in(const char *path, const char *folder);

// A link is not followed, and here it may be the path's last part.
FileInfo view_inspect(const Cheat *cheat, const char *path);
const char *view_link_target(const Cheat *cheat, const FileInfo *link);

// True if assay's build has an artifact for this path, which need not be resolved.
bool view_is_built(const Cheat *cheat, const char *path);

// The names in a folder, sorted.
Strings view_list(const Cheat *cheat, const char *path);

// These give 0 or an error number. The first reads at most `limit` bytes of a regular file, and puts a NUL after them.
int view_read(const Cheat *cheat, Bytes *contents, const char *path, uint64_t offset, size_t limit);
int view_write(const Cheat *cheat, const char *path, Bytes contents, bool appends);
int view_make_folder(const Cheat *cheat, const char *path);

// With all that it holds.
void view_remove(const Cheat *cheat, const char *path);

// Files and paths. Errors name the path and the system's reason.
#pragma once

#include "base/error.h"

enum { FILE_SIZE_LIMIT = 1 << 30, TEXT_SIZE_LIMIT = 16 << 20 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool file_exists(const char *path);
bool file_is_folder(const char *path);

// In seconds since 1970; 0 if there is no such file.
double file_written_at(const char *path);

// True if both paths lead to one file.
bool file_is_same(const char *path, const char *other);

// The whole of a regular file, followed by a NUL that the size leaves out. The limit is a whole number of MiB.
MUST_USE bool file_read_within(Arena *arena, Bytes *contents, const char *path, int limit, Error *error);

// The same for a text file, without its UTF-8 byte-order mark. Refuses UTF-16 and binary files by name.
MUST_USE const char *file_read_text_within(Arena *arena, const char *path, int limit, Error *error);

MUST_USE static inline bool file_read(Arena *arena, Bytes *contents, const char *path, Error *error) {
    return file_read_within(arena, contents, path, FILE_SIZE_LIMIT, error);
}

MUST_USE static inline const char *file_read_text(Arena *arena, const char *path, Error *error) {
    return file_read_text_within(arena, path, TEXT_SIZE_LIMIT, error);
}

// The same for a file that may as well not be there: null if it cannot be read, for whatever reason.
const char *file_peek_text(Arena *arena, const char *path);

// False, with the line, unless the text of the file at `path` is UTF-8.
MUST_USE bool file_check_utf8(const char *text, const char *path, Error *error);

// False unless the path is UTF-8, also once it is absolute. JSON can hold no other.
MUST_USE bool file_check_path(const char *path, Error *error);

// Replaces the file atomically, making its folder if need be: a reader sees the old contents or the new.
MUST_USE bool file_write(const char *path, Bytes contents, Error *error);

// Writes a new file, making its folder if need be. It fails if there is one, even one that has only just come.
MUST_USE bool file_create(const char *path, Bytes contents, Error *error);

// The same as file_write(), with what the file holds and then more.
MUST_USE bool file_extend(const char *path, Bytes more, Error *error);

// Removes what file_write() left in the folder when it was killed. Nobody may be writing there.
void file_remove_drafts(const char *folder);

// Adds to the file's end in one write, so that other processes may do the same.
MUST_USE bool file_append(const char *path, Bytes contents, Error *error);

MUST_USE bool file_make_folders(const char *path, Error *error);

// Removes a file, or a folder with all that it holds. Links are not followed. True if nothing is left.
bool file_remove(const char *path);

// The names in a folder, sorted, without those that start with a dot. None if it cannot be read.
Strings file_list(Arena *arena, const char *folder);

// The same with the hidden ones.
Strings file_list_all(Arena *arena, const char *folder);

// `name` itself if it is absolute.
char *path_join(Arena *arena, const char *folder, const char *name);
char *path_folder(Arena *arena, const char *path);
const char *path_name(const char *path);

// True if `end` is the whole path, or its last segments.
bool path_ends_with(const char *path, const char *end);

// Without links, `.` or `..`, whether or not the file exists yet.
char *path_absolute(Arena *arena, const char *path);

// The way from one absolute path, a folder, to another.
char *path_relative(Arena *arena, const char *from, const char *to);

// The same if the file is within the folder; else its absolute path.
const char *path_within(Arena *arena, const char *folder, const char *absolute);

// The same for the working folder.
const char *path_from_here(Arena *arena, const char *absolute);

// `name` in assay's part of the user's cache: $XDG_CACHE_HOME/assay, else ~/.cache/assay.
char *path_in_cache(Arena *arena, const char *name);

// Reading and writing files.
#include <errno.h>

#include "base/file.h"
#include "sandbox/cheats/files/access.h"
#include "sandbox/cheats/maps.h"

#define POSITIONS "read lines" // from a path to the offset of its next line

enum { AS_TEXT = 1, AS_LINE = 2 };

static const char *path_to(const Cheat *cheat, FileAccess access) {
    return access_path(cheat, cheat_bytes(cheat, 0), access);
}

static Status status_of(bool has_succeeded) {
    return has_succeeded ? STATUS_SUCCESS : STATUS_REVERT;
}

static Status read_file(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_READ);
    Bytes contents;
    if (!path || !(cheat->variant == AS_TEXT ? access_read_text : access_read)(cheat, &contents, path))
        return STATUS_REVERT;
    return cheat_return_bytes(cheat, contents);
}

static Status read_line(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_READ);
    if (!path || !access_check_contents(cheat, path)) return STATUS_REVERT;
    Bytes line;
    uint64_t offset =
        cheat_map_get(cheat->sandbox, POSITIONS, bytes_of_string(path), &line) ? *(uint64_t *)line.data : 0;
    const uint8_t *end;
    for (size_t limit = 256;; limit *= 4) {
        int fault = view_read(cheat, &line, path, offset, limit);
        if (fault == EISDIR) return cheat_fail(cheat, "%s", access_reason(cheat, fault));
        if (!access_check(cheat, fault, "open file", path)) return STATUS_REVERT;
        if ((end = memchr(line.data, '\n', line.size)) || line.size < limit) break;
    }
    if (end) line.size = (size_t)(end - line.data);
    offset += line.size + (end != NULL);
    cheat_map_set(cheat->sandbox, POSITIONS, bytes_of_string(path), BYTES_OF(offset));
    if (end && line.size && end[-1] == '\r') line.size--;
    if (utf8_valid_size(line) < line.size) return cheat_fail(cheat, "stream did not contain valid UTF-8");
    return cheat_return_bytes(cheat, line);
}

static Status close_file(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_READ);
    if (path) cheat_map_remove(cheat->sandbox, POSITIONS, bytes_of_string(path));
    return status_of(path);
}

static Status write_file(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_REPLACE);
    Bytes contents = cheat->variant ? cheat_text(cheat, 1) : cheat_bytes(cheat, 1);
    if (cheat->variant == AS_LINE) contents = bytes_join(cheat_arena(cheat), contents, bytes_of_string("\n"));
    return status_of(path && access_write(cheat, path, contents, cheat->variant == AS_LINE));
}

static Status copy_file(const Cheat *cheat) {
    const char *from = path_to(cheat, ACCESS_READ);
    const char *to = from ? access_path(cheat, cheat_bytes(cheat, 1), ACCESS_REPLACE) : NULL;
    if (!to || !access_check_contents(cheat, from)) return STATUS_REVERT;
    Bytes contents;
    int fault = view_read(cheat, &contents, from, 0, DATA_SIZE_LIMIT);
    if (!fault && !(fault = view_write(cheat, to, contents, false)))
        return cheat_return_word(cheat, word_of(contents.size));
    Arena *arena = cheat_arena(cheat);
    return status_of(
        access_check(cheat, fault, arena_printf(arena, "copy from %s to", string_quoted(arena, from)), to));
}

static Status remove_file(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_REPLACE);
    if (!path) return STATUS_REVERT;
    cheat_map_remove(cheat->sandbox, POSITIONS, bytes_of_string(path));
    FileInfo info = view_inspect(cheat, path);
    int fault = info.kind == FILE_ABSENT ? info.fault : info.kind == FILE_FOLDER ? EISDIR : 0;
    if (!fault) view_remove(cheat, path);
    return status_of(access_check(cheat, fault, "remove file", path));
}

static int make_folders(const Cheat *cheat, const char *path) {
    if (view_inspect(cheat, path).kind == FILE_FOLDER) return 0;
    int fault = view_make_folder(cheat, path);
    if (fault != ENOENT || (fault = make_folders(cheat, path_folder(cheat_arena(cheat), path)))) return fault;
    return view_make_folder(cheat, path);
}

static Status create_folder(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_WRITE);
    if (!path) return STATUS_REVERT;
    int fault = cheat_bool(cheat, 1) ? make_folders(cheat, path) : view_make_folder(cheat, path);
    return status_of(access_check(cheat, fault, "create dir", path));
}

static Status remove_folder(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_WRITE);
    if (!path) return STATUS_REVERT;
    FileInfo info = view_inspect(cheat, path);
    int fault = info.kind == FILE_ABSENT ? info.fault : info.kind != FILE_FOLDER ? ENOTDIR : 0;
    if (!fault && !cheat_bool(cheat, 1) && view_list(cheat, path).count) fault = ENOTEMPTY;
    if (!fault) view_remove(cheat, path);
    return status_of(access_check(cheat, fault, "remove dir", path));
}

// The variant is the kind that is asked for; FILE_ABSENT for any.
static Status exists(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_READ);
    if (!path) return STATUS_REVERT;
    FileKind kind = view_inspect(cheat, path).kind;
    return cheat_return_word(cheat,
                             word_of(cheat->variant == FILE_ABSENT ? kind != FILE_ABSENT : kind == cheat->variant));
}

static Status metadata(const Cheat *cheat) {
    const char *path = path_to(cheat, ACCESS_READ);
    if (!path) return STATUS_REVERT;
    FileInfo info = view_inspect(cheat, path);
    if (info.kind == FILE_ABSENT) return cheat_fail(cheat, "%s", access_reason(cheat, info.fault));
    uint64_t fields[] = {
        info.kind == FILE_FOLDER, false, info.size, info.is_read_only, info.modified, info.accessed, info.created};
    AbiValue tuple = cheat_list(cheat, COUNT_OF(fields));
    for (; tuple.count < COUNT_OF(fields); tuple.count++) tuple.items[tuple.count].word = word_of(fields[tuple.count]);
    return cheat_return(cheat, &tuple);
}

// forge follows a link before it reads it, so this works only on one that leads nowhere.
static Status read_link(const Cheat *cheat) {
    Arena *arena = cheat_arena(cheat);
    const char *path = path_to(cheat, ACCESS_READ), *given = cheat_string(cheat, 0);
    if (!path) return STATUS_REVERT;
    FileInfo target = view_inspect(cheat, path), link = {0};
    const char *folder = view_resolve(cheat, path_folder(arena, given));
    if (folder && target.kind == FILE_ABSENT) link = view_inspect(cheat, path_join(arena, folder, path_name(given)));
    const char *text = link.kind == FILE_LINK ? view_link_target(cheat, &link) : NULL;
    if (text) return cheat_return_string(cheat, text);
    return status_of(access_check(cheat, target.kind == FILE_ABSENT ? target.fault : EINVAL, "read from", path));
}

// A folder that is being listed.
typedef struct Level {
    const char *shown, *path;
    const struct Level *above;
    uint64_t depth;
} Level;

typedef struct Listing {
    const Cheat *cheat;
    uint64_t depth_limit;
    bool follows_links;
    AbiValues entries;
} Listing;

static void add_entry(Listing *listing, const Level *level, const char *fault, bool is_folder, bool is_link) {
    vector_push(&listing->entries,
                CHEAT_TUPLE(listing->cheat, {.bytes = bytes_of_string(fault)}, {.bytes = bytes_of_string(level->shown)},
                            {.word = word_of(level->depth)}, {.word = word_of(is_folder)}, {.word = word_of(is_link)}));
}

// Null if the file can be listed.
static const char *fault_of(const Cheat *cheat, const Level *level, FileInfo info) {
    Arena *arena = cheat_arena(cheat);
    if (info.kind == FILE_ABSENT)
        return arena_printf(arena, "IO error for operation on %s: %s", level->shown, access_reason(cheat, info.fault));
    for (const Level *above = level->above; above; above = above->above)
        if (string_equal(above->path, level->path))
            return arena_printf(arena, "File system loop found: %s points to an ancestor %s", level->shown,
                                above->shown);
    return NULL;
}

// False after failing the cheatcode.
static bool list(Listing *listing, Level level) {
    const Cheat *cheat = listing->cheat;
    Arena *arena = cheat_arena(cheat);
    if (arena->size > DATA_MEMORY_LIMIT) {
        cheat_refuse(cheat, "the folder holds more than assay can list");
        return false;
    }
    FileInfo info = view_inspect(cheat, level.path);
    bool is_link = info.kind == FILE_LINK;
    if (is_link && listing->follows_links && !view_resolve(cheat, level.path)) {
        info = (FileInfo){.kind = FILE_ABSENT, .fault = ELOOP};
    } else if (is_link && listing->follows_links) {
        if (!(level.path = access_path(cheat, bytes_of_string(level.path), ACCESS_ANY))) return false;
        info = view_inspect(cheat, level.path);
    }
    const char *fault = fault_of(cheat, &level, info);
    if (fault || level.depth)
        add_entry(listing, &level, fault ? fault : "", !fault && info.kind == FILE_FOLDER, !fault && is_link);
    if (fault || info.kind != FILE_FOLDER || level.depth >= listing->depth_limit) return true;
    Strings names = view_list(cheat, level.path);
    FOR_EACH (name, &names) {
        Level below = {path_join(arena, level.shown, *name), path_join(arena, level.path, *name), &level,
                       level.depth + 1};
        if (!list(listing, below)) return false;
    }
    return true;
}

static Status read_folder(const Cheat *cheat) {
    size_t count = cheat_argument_count(cheat);
    const char *path = path_to(cheat, ACCESS_READ);
    Listing listing = {cheat, count > 1 ? cheat_word(cheat, 1).limb[0] : 1, count > 2 && cheat_bool(cheat, 2), {0}};
    bool is_listed = path && list(&listing, (Level){.shown = path, .path = path});
    cheat_toil(cheat, cheat_arena(cheat)->size);
    if (is_listed) return cheat_return_list(cheat, &listing.entries);
    vector_free(&listing.entries);
    return STATUS_REVERT;
}

static Status project_root(const Cheat *cheat) {
    return cheat_return_string(cheat, cheat_project(cheat)->root);
}

static Status current_file_path(const Cheat *cheat) {
    return cheat_return_string(cheat, cheat->sandbox->subject->contract->source_name);
}

#define ENTRIES "((string,string,uint64,bool,bool)[])"

const CheatRow FILE_CHEATS[] = {
    {"readFile(string)(string)", read_file, AS_TEXT},
    {"readFileBinary(string)(bytes)", read_file, 0},
    {"readLine(string)(string)", read_line, 0},
    {"closeFile(string)", close_file, 0},
    {"writeFile(string,string)", write_file, AS_TEXT},
    {"writeFileBinary(string,bytes)", write_file, 0},
    {"writeLine(string,string)", write_file, AS_LINE},
    {"copyFile(string,string)(uint64)", copy_file, 0},
    {"removeFile(string)", remove_file, 0},
    {"createDir(string,bool)", create_folder, 0},
    {"removeDir(string,bool)", remove_folder, 0},
    {"exists(string)(bool)", exists, FILE_ABSENT},
    {"isFile(string)(bool)", exists, FILE_REGULAR},
    {"isDir(string)(bool)", exists, FILE_FOLDER},
    {"fsMetadata(string)((bool,bool,uint256,bool,uint256,uint256,uint256))", metadata, 0},
    {"readLink(string)(string)", read_link, 0},
    {"readDir(string)" ENTRIES, read_folder, 0},
    {"readDir(string,uint64)" ENTRIES, read_folder, 0},
    {"readDir(string,uint64,bool)" ENTRIES, read_folder, 0},
    {"projectRoot()(string)", project_root, 0},
    {"currentFilePath()(string)", current_file_path, 0},
    {0},
};

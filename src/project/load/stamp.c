#include "project/load/stamp.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/map.h"
#include "base/platform.h"
#include "base/vector.h"

// The time of the last change of status cannot be set back, as that of the last write can. Some file systems keep it
// only to the second, so a source's contents count too.
const char *stamp_state(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return "absent";
    Bytes text = {0};
    Error unreadable = {0};
    bool has_text = (string_ends_with(path, ".sol") || string_ends_with(path, ".vy")) &&
                    file_read_within(arena, &text, path, TEXT_SIZE_LIMIT, &unreadable);
    error_free(&unreadable);
    struct timespec changed = platform_changed_at(&status);
    return arena_printf(arena, "%ju %jd %jd.%09ld %" PRIx64, (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                        (intmax_t)changed.tv_sec, changed.tv_nsec, has_text ? hash_bytes(text.data, text.size) : 0);
}

Stamp stamp_begin(void) {
    return (Stamp){.states = json_object(), .started = platform_file_time()};
}

static bool is_before(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

void stamp_add(Stamp *stamp, const char *path) {
    Arena arena = {0};
    struct stat status;
    stamp->is_unsure |= json_object_set_new(stamp->states, path, json_string(stamp_state(&arena, path))) != 0;
    stamp->is_unsure |= stat(path, &status) == 0 && !is_before(platform_changed_at(&status), stamp->started);
    stamp->is_unsure |= lstat(path, &status) == 0 && !is_before(platform_changed_at(&status), stamp->started);
    arena_free(&arena);
}

void stamp_add_folders(Stamp *stamp, Arena *arena, const char *folder) {
    VECTOR(const char *) folders = {0};
    Map seen = {0}; // links may lead in a circle
    vector_push(&folders, folder);
    for (size_t i = 0; i < folders.count; i++) {
        stamp_add(stamp, folders.items[i]);
        if (!map_add(&seen, hash_string(path_absolute(arena, folders.items[i])))) continue;
        Strings names = file_list_all(arena, folders.items[i]);
        FOR_EACH (name, &names) {
            const char *path = path_join(arena, folders.items[i], *name);
            if (!string_equal(*name, ".git") && (file_is_folder(path) || !file_exists(path)))
                vector_push(&folders, path);
        }
    }
    vector_free(&folders);
    map_free(&seen);
}

bool stamp_holds(json_t *states) {
    Arena arena = {0};
    bool holds = json_object_size(states);
    const char *path;
    const json_t *state;
    json_object_foreach(states, path, state) {
        arena_reset(&arena);
        holds = holds && json_is_string(state) && string_equal(json_string_value(state), stamp_state(&arena, path));
    }
    arena_free(&arena);
    return holds;
}

#include "project/stamp.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/vector.h"

enum { FOLDER_DEPTH_LIMIT = 12 };

// The time of the last change of status cannot be set back, as that of the last write can.
static json_t *state_of(const char *path, struct timespec *changed) {
    struct stat status = {0};
    bool exists = stat(path, &status) == 0;
    *changed = status.st_ctim;
    return exists ? json_sprintf("%ju %jd %jd.%09ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                                 (intmax_t)changed->tv_sec, changed->tv_nsec)
                  : json_null();
}

Stamp stamp_begin(void) {
    Stamp stamp = {.states = json_object()};
    clock_gettime(CLOCK_REALTIME_COARSE, &stamp.started); // the clock that dates files
    return stamp;
}

static bool is_before(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

void stamp_add(Stamp *stamp, const char *path) {
    struct timespec changed;
    if (json_object_set_new(stamp->states, path, state_of(path, &changed)) || !is_before(changed, stamp->started))
        stamp->is_unsure = true;
}

static void add_folders(Stamp *stamp, Arena *arena, const char *folder, unsigned depth) {
    stamp->is_unsure |= depth > FOLDER_DEPTH_LIMIT; // links may lead in a circle
    if (stamp->is_unsure) return;
    stamp_add(stamp, folder);
    Strings names = file_list(arena, folder);
    FOR_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        if (file_is_folder(path)) add_folders(stamp, arena, path, depth + 1);
    }
}

void stamp_add_folders(Stamp *stamp, Arena *arena, const char *folder) {
    add_folders(stamp, arena, folder, 0);
}

bool stamp_holds(json_t *states) {
    const char *path;
    const json_t *state;
    json_object_foreach(states, path, state) {
        json_t *now = state_of(path, &(struct timespec){0});
        bool same = json_equal(now, state);
        json_decref(now);
        if (!same) return false;
    }
    return json_object_size(states);
}

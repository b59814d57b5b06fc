#include "base/platform.h"

#ifdef __APPLE__

#include <mach-o/dyld.h>
#include <malloc/malloc.h>
#include <pthread.h>
#include <regex.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

size_t platform_core_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)MAX(count, 1);
}

uint64_t platform_thread_id(void) {
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return id;
}

void platform_release_memory(void) {
    malloc_zone_pressure_relief(NULL, 0);
}

const char *platform_own_path(Arena *arena) {
    uint32_t size = 0;
    _NSGetExecutablePath(NULL, &size); // fails, and gives the size that it needs
    char *path = arena_take(arena, size);
    _NSGetExecutablePath(path, &size);
    return path;
}

struct timespec platform_written_at(const struct stat *status) {
    return status->st_mtimespec;
}

struct timespec platform_changed_at(const struct stat *status) {
    return status->st_ctimespec;
}

uint64_t platform_created_at(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? (uint64_t)MAX(status.st_birthtimespec.tv_sec, 0) : 0;
}

struct timespec platform_file_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

int platform_nameless_file(void) {
    FILE *stream = tmpfile();
    if (!stream) return -1;
    int file = dup(fileno(stream));
    fclose(stream);
    return file;
}

int platform_pipe(int ends[2]) {
    return pipe(ends);
}

// Marking each pipe to be closed would take a second step, before which another thread might start a child.
short platform_spawn_flags(void) {
    return POSIX_SPAWN_CLOEXEC_DEFAULT;
}

int platform_regex_flags(void) {
    return REG_EXTENDED | REG_ENHANCED;
}

#endif

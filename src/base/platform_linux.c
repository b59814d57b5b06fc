#include "base/platform.h"

#ifdef __linux__

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <regex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

size_t platform_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

uint64_t platform_thread_id(void) {
    return (uint64_t)gettid();
}

void platform_release_memory(void) {
    malloc_trim(0);
}

// Under QEMU, stat() of the link would find the emulator. Once the file has been replaced, only the link leads to it.
const char *platform_own_path(Arena *arena) {
    static const char link[] = "/proc/self/exe";
    char path[PATH_MAX];
    return realpath(link, path) ? arena_string(arena, path) : link;
}

struct timespec platform_written_at(const struct stat *status) {
    return status->st_mtim;
}

struct timespec platform_changed_at(const struct stat *status) {
    return status->st_ctim;
}

uint64_t platform_created_at(const char *path) {
    struct statx status;
    bool is_known = !statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) && status.stx_mask & STATX_BTIME;
    return is_known ? (uint64_t)MAX(status.stx_btime.tv_sec, 0) : 0;
}

struct timespec platform_file_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

int platform_nameless_file(void) {
    return memfd_create("assay", MFD_CLOEXEC);
}

int platform_pipe(int ends[2]) {
    return pipe2(ends, O_CLOEXEC);
}

short platform_spawn_flags(void) {
    return 0;
}

int platform_regex_flags(void) {
    return REG_EXTENDED;
}

#endif

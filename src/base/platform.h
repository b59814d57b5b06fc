// All that Linux and macOS do in different ways: see platform_linux.c and platform_macos.c. Other files use only what
// both systems have, which scripts/check-macos checks.
#pragma once

#include <sys/stat.h>
#include <time.h>

#include "base/arena.h"

// POSIX has each program declare this for itself.
// NOLINTNEXTLINE(readability-redundant-declaration,cppcoreguidelines-avoid-non-const-global-variables)
extern char **environ;

// The number of cores that this process may use.
size_t platform_core_count(void);

// No other thread that is running on this machine has the same.
uint64_t platform_thread_id(void);

// Gives the system the freed pages that the allocator is holding.
void platform_release_memory(void);

// A path that leads to the running program's file.
const char *platform_own_path(Arena *arena);

// When a file was last written, and when it or its status last changed.
struct timespec platform_written_at(const struct stat *status);
struct timespec platform_changed_at(const struct stat *status);

// When a file or a link was made, in seconds since 1970; 0 if that is not known.
uint64_t platform_created_at(const char *path);

// Now, by the clock that dates files.
struct timespec platform_file_time(void);

// An empty file with no name, or -1 with errno set.
int platform_nameless_file(void);

// Like pipe().
int platform_pipe(int ends[2]);

// With these flags of posix_spawn(), a child inherits neither of those unless it is given them.
short platform_spawn_flags(void);

// The flags of regcomp() for an extended expression that may also use \b, \s and their like.
int platform_regex_flags(void);

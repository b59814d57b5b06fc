// Installs the official JavaScript builds of solc from npm. Of each package only the build itself is kept: it needs
// none of the package's dependencies, and one file can be put in place atomically.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "project/solidity/compiler.h"

enum { RELEASE_LIST_SECONDS = 7 * 24 * 60 * 60 };

// Without a network, npm's own defaults keep the user waiting for over a minute.
#define NPM_OPTIONS "--ignore-scripts", "--loglevel=error", "--fetch-retries=1", "--fetch-retry-mintimeout=1000"

// npm has a few releases twice, and the one that ends so is the sound one. The plain 0.8.7 holds another compiler.
#define REISSUED "-fixed"

// The name that npm has for it, or null.
static const char *newest_release(Arena *arena, const char *list, Strings ranges) {
    Version newest = 0;
    const char *chosen = NULL;
    Skim releases = skim_of(bytes_of_string(list));
    FOR_EACH_MEMBER (release, releases) {
        const char *name = skim_string(arena, release.value) ?: "", *suffix = strchr(name, '-');
        Version version = !suffix || string_equal(suffix, REISSUED) ? version_find(name) : 0;
        if (version < MAX(OLDEST_COMPILER, newest) || (version == newest && !suffix) ||
            !version_satisfies(version, ranges))
            continue;
        newest = version;
        chosen = name;
    }
    return chosen;
}

static bool choose_release(Arena *arena, const char **release, Strings ranges, Error *error) {
    const char *path = path_in_cache(arena, "solc/releases.json");
    struct stat status;
    bool is_fresh = stat(path, &status) == 0 && time(NULL) - status.st_mtime < RELEASE_LIST_SECONDS;
    const char *list = is_fresh ? file_read_text(arena, path, error) : NULL;
    if (list && (*release = newest_release(arena, list, ranges))) return true;

    Command view = {.arguments = ARGUMENTS("npm", "view", "solc", "versions", "--json", NPM_OPTIONS), .folder = "/"};
    list = process_output(arena, &view, error);
    if (!list || !file_write(path, bytes_of_string(list), error)) return false;
    *release = newest_release(arena, list, ranges);
    return *release ||
           FAIL(error, "npm has no such release; install one with solc-select or svm, or give its path with "
                       "--solc");
}

static bool download(Arena *arena, const Compiler *compiler, const char *release, const char *folder, Error *error) {
    const char *package = arena_printf(arena, "solc@%s", release);
    const char *archive = arena_printf(arena, "solc-%s.tgz", release);
    Command pack = {.arguments = ARGUMENTS("npm", "pack", package, NPM_OPTIONS), .folder = folder};
    Command unpack = {.arguments = ARGUMENTS("tar", "-xzf", archive, "--no-same-owner", "package/soljson.js"),
                      .folder = folder};
    // Or npm would take a project above the cache for its own, and heed that one's .npmrc.
    if (!file_write(path_join(arena, folder, "package.json"), bytes_of_string("{}"), error)) return false;
    if (!process_output(arena, &pack, error) || !process_output(arena, &unpack, error)) return false;
    return rename(path_join(arena, folder, "package/soljson.js"), compiler->path) == 0 ||
           FAIL(error, "cannot write %s: %s", compiler->path, strerror(errno));
}

bool compiler_install(Arena *arena, Compiler *compiler, Strings ranges, Error *error) {
    const char *release;
    if (!choose_release(arena, &release, ranges, error)) return false;
    compiler->version = version_find(release);
    const char *store = path_in_cache(arena, "solc");
    compiler->path = arena_printf(arena, "%s/soljson-%s.cjs", store, release);
    if (file_exists(compiler->path)) return true;

    log_progress("Installing solc %s into %s", release, store);
    char *folder = path_join(arena, store, ".download-XXXXXX");
    if (!mkdtemp(folder)) return FAIL(error, "cannot make a folder in %s: %s", store, strerror(errno));
    bool installed = download(arena, compiler, release, folder, error);
    file_remove(folder);
    return installed;
}

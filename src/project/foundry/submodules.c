#include "project/foundry/submodules.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/vector.h"

#define GIT "git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "--literal-pathspecs"

// What cloning writes, and what a CI's checkout adds. None of them names a program or another file.
static const char *const PLAIN_KEYS[] = {"core.repositoryformatversion",
                                         "core.filemode",
                                         "core.bare",
                                         "core.logallrefupdates",
                                         "core.ignorecase",
                                         "core.precomposeunicode",
                                         "core.symlinks",
                                         "remote.*.url",
                                         "remote.*.fetch",
                                         "remote.*.tagopt",
                                         "branch.*",
                                         "user.name",
                                         "user.email",
                                         "gc.auto",
                                         "http.*.extraheader",
                                         "submodule.active"};

// Null if it fails.
static const char *ask_git(Arena *arena, const char *const *arguments) {
    Error failure = {0};
    const char *output = process_output(arena, &(Command){.arguments = arguments, .folder = "/"}, &failure);
    error_free(&failure);
    return output;
}

static bool is_plain(const char *key) {
    for (size_t i = 0; i < COUNT_OF(PLAIN_KEYS); i++)
        if (fnmatch(PLAIN_KEYS[i], key, 0) == 0) return true;
    return false;
}

static bool is_fresh_clone(Arena *arena, const char *top) {
    const char *git = path_join(arena, top, ".git");
    if (!file_is_folder(git) || file_exists(path_join(arena, git, "modules")) ||
        file_exists(path_join(arena, git, "commondir")))
        return false;
    char *keys = (char *)ask_git(
        arena, ARGUMENTS(GIT, "config", "--file", path_join(arena, git, "config"), "--list", "--name-only"));
    bool is_fresh = keys;
    for (const char *key; (key = strsep(&keys, "\n"));) is_fresh &= !*key || is_plain(key);
    return is_fresh;
}

// The folders that .gitmodules names within the project, and that are empty.
static Strings list_missing(Arena *arena, const char *top, const char *root) {
    char *lines = (char *)ask_git(
        arena, ARGUMENTS(GIT, "config", "--file", path_join(arena, top, ".gitmodules"), "--get-regexp", "\\.path$"));
    VECTOR(const char *) missing = {0};
    for (const char *line; (line = strsep(&lines, "\n"));) {
        const char *name = strstr(line, ".path ");
        const char *path = name ? path_absolute(arena, path_join(arena, top, name + strlen(".path "))) : "";
        if (string_starts_with(path, path_join(arena, root, "")) && !file_list_all(arena, path).count)
            vector_push(&missing, path);
    }
    Strings paths = {ARENA_COPY_ITEMS(arena, missing), missing.count};
    vector_free(&missing);
    return paths;
}

static bool fetch(Arena *arena, const char *top, const char *path, Error *error) {
    log_progress("Fetching the submodule %s", path);
    const char *git = arena_printf(arena, "--git-dir=%s/.git", top);
    Command command = {.arguments = ARGUMENTS(GIT, git, "submodule", "update", "--init", "--recursive", "--", path),
                       .folder = top,
                       .activity = "fetching"};
    return process_output(arena, &command, error) &&
           (file_list_all(arena, path).count || FAIL(error, "%s is empty", path));
}

bool submodules_fetch(Arena *arena, const char *root, Error *error) {
    const char *top = root;
    for (; !file_exists(path_join(arena, top, ".gitmodules")); top = path_folder(arena, top))
        if (string_equal(top, "/")) return false;
    Strings missing = list_missing(arena, top, root);
    if (!missing.count) return false;
    Error failure = {0};
    bool is_fetched = is_fresh_clone(arena, top) ||
                      FAIL(&failure, "git would follow the project's own settings in .git. If you trust those, run "
                                     "`git submodule update --init --recursive`, or give --trust all");
    FOR_EACH (path, &missing) is_fetched = is_fetched && fetch(arena, top, *path, &failure);
    if (is_fetched)
        error_free(error);
    else
        text_printf(&error->text, "\nSubmodules are missing, and were not fetched: %s", error_message(&failure));
    error_free(&failure);
    return is_fetched;
}

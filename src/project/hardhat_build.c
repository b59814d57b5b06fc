#include "project/hardhat_build.h"

#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/process.h"
#include "project/version.h"

const char *hardhat_config(Arena *arena, const char *root) {
    static const char *const endings[] = {"ts", "js", "cts", "cjs", "mts", "mjs"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *path = arena_printf(arena, "%s/hardhat.config.%s", root, endings[i]);
        if (file_exists(path)) return path;
    }
    return NULL;
}

const char *node_module_path(Arena *arena, const char *root, const char *name) {
    for (const char *folder = root;; folder = path_folder(arena, folder)) {
        const char *path = path_join(arena, path_join(arena, folder, "node_modules"), name);
        if (file_exists(path)) return path;
        if (string_equal(folder, "/")) return NULL;
    }
}

bool hardhat_is_installed(Arena *arena, const char *root) {
    return node_module_path(arena, root, ".bin/hardhat");
}

static bool is_version_3(Arena *arena, const char *root) {
    Error unreadable = {0};
    const char *path = node_module_path(arena, root, "hardhat/package.json");
    json_t *package = path ? json_read(path, &unreadable) : NULL;
    const char *version = json_string_at(package, "version");
    bool is_3 = version && version_find(version) >= VERSION(3, 0, 0);
    json_decref(package);
    error_free(&unreadable);
    return is_3;
}

static void show_progress(const char *line) {
    if (string_starts_with(line, "Compil") || string_starts_with(line, "Download")) log_progress("hardhat: %s", line);
}

bool hardhat_build(Arena *arena, const char *root, Error *error) {
    const char *program = node_module_path(arena, root, ".bin/hardhat");
    if (!program)
        return FAIL(error, "%s needs building, but Hardhat is not in its node_modules: run npm install there", root);
    log_progress("Building %s with Hardhat", root);
    Command command = {.arguments = ARGUMENTS(program, is_version_3(arena, root) ? "build" : "compile"),
                       .environment = ARGUMENTS("NO_COLOR=1", "HARDHAT_DISABLE_TELEMETRY_PROMPT=true"),
                       .folder = root,
                       .activity = "building",
                       .on_line = show_progress};
    return process_output(arena, &command, error) || FAIL_WITHIN(error, "cannot build %s", root);
}

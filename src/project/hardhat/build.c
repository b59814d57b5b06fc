#include "project/hardhat/build.h"

#include "base/file.h"
#include "base/log.h"
#include "base/map.h"
#include "base/process.h"
#include "project/environment.h"
#include "project/solidity/remappings.h"
#include "project/solidity/version.h"

extern const char embedded_test_settings_js[];

const char *hardhat_config(Arena *arena, const char *root) {
    static const char *const endings[] = {"ts", "js", "cts", "cjs", "mts", "mjs"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *path = arena_printf(arena, "%s/hardhat.config.%s", root, endings[i]);
        if (file_exists(path)) return path;
    }
    return NULL;
}

static double latest_from(Arena *arena, Map *seen, const char *path) {
    static const char *const endings[] = {"", ".ts", ".js", ".cjs", ".json", "/index.ts", "/index.js"};
    if (!file_exists(path) || file_is_folder(path) || !map_add(seen, hash_string(path_absolute(arena, path)))) return 0;
    const char *text = file_peek_text(arena, path);
    double latest = file_written_at(path);
    for (const char *quote = text; quote && (quote = strpbrk(quote, "\"'")); quote++) {
        if (!import_is_relative(quote + 1)) continue;
        const char *name = arena_substring(arena, quote + 1, strcspn(quote + 1, "\"'\n"));
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            double written =
                latest_from(arena, seen, arena_printf(arena, "%s/%s%s", path_folder(arena, path), name, endings[i]));
            latest = MAX(latest, written);
        }
    }
    return latest;
}

double hardhat_configured_at(Arena *arena, const char *root) {
    static const char *const unnamed[] = {".env", "remappings.txt", "foundry.toml"};
    Map seen = {0};
    double latest = latest_from(arena, &seen, hardhat_config(arena, root));
    for (size_t i = 0; i < COUNT_OF(unnamed); i++)
        latest = MAX(latest, file_written_at(path_join(arena, root, unnamed[i])));
    map_free(&seen);
    return latest;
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

bool hardhat_build(Arena *arena, const char *root, Trust trust, Error *error) {
    const char *program = node_module_path(arena, root, ".bin/hardhat");
    if (!program)
        return FAIL(error, "%s needs building, but Hardhat is not in its node_modules: run npm install there", root);
    if (trust == TRUST_NONE)
        return FAIL(error,
                    "%s needs building, and Hardhat would run the project's own code: allow that with --trust hardhat",
                    root);
    log_progress("Building %s with Hardhat. That runs the project's own code; --trust none prevents it.", root);
    Command command = {.arguments = ARGUMENTS(program, is_version_3(arena, root) ? "build" : "compile"),
                       .environment = ARGUMENTS("NO_COLOR=1", "HARDHAT_DISABLE_TELEMETRY_PROMPT=true"),
                       .folder = root,
                       .activity = "building",
                       .on_line = show_progress};
    if (process_output(arena, &command, error)) return true;
    environment_mask(root, error);
    return FAIL_WITHIN(error, "cannot build %s", root);
}

json_t *hardhat_test_settings(Arena *arena, const char *root, const char *profile, Error *error) {
    Command command = {.arguments =
                           ARGUMENTS("node", "--input-type=module", "--eval", embedded_test_settings_js, "--", profile),
                       .environment = ARGUMENTS("NO_COLOR=1"),
                       .folder = root};
    const char *output = process_output(arena, &command, error), *last = output ? strrchr(output, '\n') : NULL;
    json_t *settings = last ? json_loads(last, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    if (settings) return settings;
    if (output) error_format(error, "it gave none");
    environment_mask(root, error);
    error_prefix(error, "Hardhat cannot give the settings of the Solidity tests");
    return NULL;
}

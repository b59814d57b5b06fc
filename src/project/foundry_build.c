#include "project/foundry_build.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/vector.h"
#include "project/compiler.h"
#include "project/forge.h"
#include "project/stamp.h"

enum { RECORD_FORMAT = 3 };

// One for each project, forge, requested compiler and environment, so that none makes another's build stale.
static const char *build_folder(Arena *arena, const Forge *forge, const char *solc) {
    uint64_t key = hash_string(
        arena_printf(arena, "%s\n%s\n%s\n%s", forge->root, forge->program, forge->profile, solc ? solc : ""));
    for (char **setting = environ; *setting; setting++)
        if ((string_starts_with(*setting, "FOUNDRY_") && !string_starts_with(*setting, "FOUNDRY_PROFILE=")) ||
            string_starts_with(*setting, "DAPP_"))
            key += hash_string(*setting);
    return path_in_cache(arena, arena_printf(arena, "foundry/%016" PRIx64, key));
}

static bool lock_folder(FoundryBuild *build, const char *folder, Error *error) {
    if (!file_make_folders(folder, error)) return false;
    build->lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (build->lock < 0) return FAIL(error, "cannot open %s: %s", folder, strerror(errno));
    if (flock(build->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        log_progress("Waiting for another run that is building this project");
        flock(build->lock, LOCK_EX);
    }
    return true;
}

static bool read_index(Arena *arena, FoundryBuild *build, const char *path, Error *error) {
    if (!file_exists(path)) return true; // there was nothing to compile
    Skim index;
    if (!skim_read(arena, &index, path, error)) return false;
    build->files = skim_at(index, "files");
    return true;
}

static void stamp_configuration(Stamp *stamp, Arena *arena, const char *folder) {
    static const char *const names[] = {"foundry.toml", "remappings.txt", ".env"};
    for (size_t i = 0; i < COUNT_OF(names); i++) stamp_add(stamp, path_join(arena, folder, names[i]));
}

// Adds all that forge's answers depend on.
static void stamp_inputs(Stamp *stamp, Arena *arena, const FoundryBuild *build) {
    stamp_configuration(stamp, arena, build->root);
    if (getenv("HOME")) stamp_add(stamp, path_join(arena, getenv("HOME"), ".foundry/foundry.toml"));
    // Settings may also come from a file of any name.
    Error unreadable = {0};
    const char *toml = file_read_text(arena, path_join(arena, build->root, "foundry.toml"), &unreadable);
    error_free(&unreadable);
    stamp->is_unsure |= !toml || strstr(toml, "extends") || getenv("FOUNDRY_CONFIG");

    const char *solc = json_string_at(build->config, "solc");
    if (solc) stamp_add(stamp, path_join(arena, build->root, solc));
    static const char *const trees[] = {"src", "test", "script"};
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        const char *tree = json_string_at(build->config, trees[i]);
        if (tree) stamp_add_folders(stamp, arena, path_join(arena, build->root, tree));
    }
    size_t i;
    const json_t *setting;
    json_array_foreach(json_at(build->config, "libs"), i, setting) {
        const char *folder = path_join(arena, build->root, json_is_string(setting) ? json_string_value(setting) : "");
        stamp_add(stamp, folder);
        Strings names = string_ends_with(folder, "node_modules") ? (Strings){0} : file_list(arena, folder);
        FOR_EACH (name, &names) stamp_configuration(stamp, arena, path_join(arena, folder, *name));
    }
    FOR_EACH_MEMBER (file, build->files) {
        const char *name = skim_string(arena, file.key);
        if (name) stamp_add(stamp, path_join(arena, build->root, name));
    }
}

// The configuration of the last build, if nothing has changed since.
static json_t *recall(const char *path) {
    Error absent = {0};
    json_t *record = json_read(path, &absent);
    bool holds =
        json_integer_value(json_at(record, "format")) == RECORD_FORMAT && stamp_holds(json_at(record, "stamp"));
    json_t *config = holds ? json_incref(json_at(record, "config")) : NULL;
    json_decref(record);
    error_free(&absent);
    return config;
}

static bool remember(const char *path, const Stamp *stamp, json_t *config, Error *error) {
    json_t *record = json_pack("{sisOsO}", "format", RECORD_FORMAT, "stamp", stamp->states, "config", config);
    bool written = json_write(path, record, error);
    json_decref(record);
    return written;
}

// forge keeps byte-order marks, and what then goes wrong does not show why.
static bool explain_marks(Arena *arena, const char *root, Error *error) {
    Bytes remappings;
    Error absent = {0};
    bool is_marked =
        file_read_within(arena, &remappings, path_join(arena, root, "remappings.txt"), TEXT_SIZE_LIMIT, &absent) &&
        string_starts_with((const char *)remappings.data, BYTE_ORDER_MARK);
    error_free(&absent);
    if (!is_marked && !strstr(error_message(error), "| " BYTE_ORDER_MARK)) return false;
    return FAIL(error, "%s\n%s starts with a byte-order mark, which forge does not skip: save it without one",
                error_message(error), is_marked ? "remappings.txt" : "That source");
}

bool foundry_build_open(Arena *arena, FoundryBuild *build, const char *root, const ProjectRequest *request,
                        Error *error) {
    *build = (FoundryBuild){.root = root, .lock = -1};
    Forge forge;
    const char *solc = NULL;
    if (!forge_find(arena, &forge, build->root, error)) return false;
    forge.profile = forge_profile(request);
    if (request->solc && !(solc = compiler_program(arena, request->solc, build->root, error))) return false;
    const char *folder = build_folder(arena, &forge, solc), *record = path_join(arena, folder, "record.json");
    const char *index = path_join(arena, folder, "cache/solidity-files-cache.json");
    build->out = path_join(arena, folder, "out");
    if (!lock_folder(build, folder, error)) return false;
    if ((build->config = recall(record))) return read_index(arena, build, index, error);

    file_remove(record);
    Stamp stamp = stamp_begin();
    bool built = (build->config = forge_config(arena, &forge, error)) &&
                 (forge_build(arena, &forge, folder, solc, error) || explain_marks(arena, root, error)) &&
                 read_index(arena, build, index, error);
    if (built) {
        stamp_add(&stamp, forge.program);
        if (solc) stamp_add(&stamp, solc);
        stamp_inputs(&stamp, arena, build);
        built = stamp.is_unsure || remember(record, &stamp, build->config, error);
    }
    json_decref(stamp.states);
    return built;
}

void foundry_build_close(FoundryBuild *build) {
    json_decref(build->config);
    if (build->lock >= 0) close(build->lock);
}

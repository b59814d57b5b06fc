#include "project/foundry/forge.h"

#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "base/vector.h"
#include "project/environment.h"
#include "project/load/answer.h"

// Where the project may have installed forge from npm. The package's own launcher drops the exit status.
static const char *find_in_node_modules(Arena *arena, const char *folder) {
    const char *scope = path_join(arena, folder, "node_modules/@foundry-rs");
    Strings packages = file_list(arena, scope);
    FOR_EACH (package, &packages) {
        const char *path = arena_printf(arena, "%s/%s/bin/forge", scope, *package);
        if (string_starts_with(*package, "forge-") && file_exists(path)) return path;
    }
    return NULL;
}

bool forge_find(Arena *arena, Forge *forge, const char *root, Error *error) {
    const char *path = process_find(arena, "forge"), *home = getenv("HOME");
    if (!path) path = find_in_node_modules(arena, root);
    if (!path && home) path = path_join(arena, home, ".foundry/bin/forge");
    if (!path || !file_exists(path))
        return FAIL(
            error,
            "%s is a Foundry project, but forge is not in PATH: install Foundry, or give one .sol file without tests",
            root);
    *forge =
        (Forge){.program = path_join(arena, path_absolute(arena, path_folder(arena, path)), "forge"), .root = root};
    return true;
}

Version forge_version(Arena *arena, const char *root) {
    Forge forge;
    Error absent = {0};
    Version version = forge_find(arena, &forge, root, &absent) ? answer_version(arena, forge.program) : 0;
    error_free(&absent);
    return version;
}

const char *forge_profile(const ProjectRequest *request) {
    const char *profile = request->profile ? request->profile : getenv("FOUNDRY_PROFILE");
    return profile && *profile ? profile : "default";
}

static bool starts_in_any_case(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool configures_forge(const char *name) {
    return starts_in_any_case(name, "FOUNDRY_") || starts_in_any_case(name, "DAPP_");
}

void forge_take_settings(Arena *arena, Forge *forge, const Project *project) {
    VECTOR(const char *) settings = {0};
    for (char **setting = environ; *setting; setting++)
        if (configures_forge(*setting)) vector_push(&settings, *setting);
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)project->variables, name, value) {
        if (configures_forge(name))
            vector_push(&settings, arena_printf(arena, "%s=%s", name, json_string_value(value)));
    }
    forge->settings = (Strings){ARENA_COPY_ITEMS(arena, settings), settings.count};
    forge->profile = forge_profile(&project->request);
    vector_free(&settings);
}

const char *forge_setting(const Forge *forge, const char *name) {
    FOR_EACH (setting, &forge->settings)
        if (string_starts_with(*setting, name) && (*setting)[strlen(name)] == '=') return *setting + strlen(name) + 1;
    return NULL;
}

// To leave a name out costs only a needless build.
bool forge_setting_affects_build(const char *name) {
    static const char *const others[] = {"fuzz",
                                         "invariant",
                                         "fmt",
                                         "lint",
                                         "doc",
                                         "rpc_",
                                         "eth_rpc",
                                         "etherscan",
                                         "match_",
                                         "no_match_",
                                         "block_",
                                         "gas_",
                                         "chain_id",
                                         "sender",
                                         "tx_origin",
                                         "initial_balance",
                                         "fork_block",
                                         "ffi",
                                         "fs_permissions",
                                         "isolate",
                                         "verbosity",
                                         "labels",
                                         "profile",
                                         "assertions_revert",
                                         "allow_internal"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_in_any_case(name, others[i])) return false;
    return true;
}

// The forge's settings, with these in place of their namesakes.
static const char *const *environment_with(Arena *arena, const Forge *forge, const char *const *overrides) {
    size_t count = 0;
    while (overrides[count]) count++;
    const char **all = ARENA_ARRAY(arena, const char *, count + forge->settings.count + 1);
    memcpy((void *)all, (const void *)overrides, count * sizeof *all);
    FOR_EACH (setting, &forge->settings)
        if (!process_is_overridden(*setting, overrides)) all[count++] = *setting;
    return all;
}

json_t *forge_config(Arena *arena, const Forge *forge, Version compiler, Error *error) {
    // The compiler bounds evm_version. Null ends the list one setting early.
    const char *solc = compiler ? arena_printf(arena, "FOUNDRY_SOLC=%s", version_text(compiler).text) : NULL;
    const char *profile = arena_printf(arena, "FOUNDRY_PROFILE=%s", forge->profile);
    Command command = {.arguments = ARGUMENTS(forge->program, "config", "--json", "--root", forge->root),
                       .environment = environment_with(arena, forge, ARGUMENTS("NO_COLOR=1", profile, solc)),
                       .folder = forge->root};
    ProcessResult result = {0};
    bool ran = process_run(&result, &command, error) &&
               (!result.status || FAIL(error, "forge cannot read the configuration:\n%s", text_string(&result.errors)));
    // forge only warns of this, and goes on with the default profile.
    bool lacks_profile =
        strstr(text_string(&result.errors), arena_printf(arena, "`%s` does not exist", forge->profile));
    const char *output = text_finish(&result.output, arena);
    process_result_free(&result);
    if (!ran) {
        environment_mask(forge->root, error);
        return NULL;
    }
    // Some of its integers do not fit Jansson's, which are signed.
    json_t *all = json_loads(output, JSON_DECODE_INT_AS_REAL, NULL);
    if (!all) {
        error_format(error, "forge config did not answer in JSON for %s", forge->root);
        return NULL;
    }
    if (lacks_profile) json_object_set_new(all, "unknown_profile", json_string(forge->profile));
    return all;
}

static void show_progress(const char *line) {
    if (string_starts_with(line, "Compiling ") || string_starts_with(line, "Installing ") ||
        (string_starts_with(line, "Solc ") && strstr(line, " finished in ")))
        log_progress("forge: %s", line);
}

bool forge_build(Arena *arena, const Forge *forge, const char *folder, Strings files, bool skips_none, Error *error) {
    // forge prefers variables to its own options. Null ends the list one setting early.
    const char *compiler = forge->solc ? arena_printf(arena, "FOUNDRY_SOLC=%s", forge->solc) : NULL;
    // `force` would also delete the project's saved failures, and dynamic linking rewrites `new` in tests.
    const char *const *overrides = ARGUMENTS(
        "NO_COLOR=1", "FOUNDRY_CACHE=true", "FOUNDRY_FORCE=false", "FOUNDRY_SIZES=false",
        "FOUNDRY_DYNAMIC_TEST_LINKING=false", "FOUNDRY_LINT_LINT_ON_BUILD=false", "FOUNDRY_BUILD_INFO=false",
        arena_printf(arena, "FOUNDRY_PROFILE=%s", forge->profile), arena_printf(arena, "FOUNDRY_OUT=%s/out", folder),
        arena_printf(arena, "FOUNDRY_CACHE_PATH=%s/cache", folder),
        arena_printf(arena, "FOUNDRY_BUILD_INFO_PATH=%s/out/build-info", folder),
        skips_none ? "FOUNDRY_SKIP=[]" : compiler, skips_none ? compiler : NULL);
    const char *words[] = {forge->program, "build",          "--root",        forge->root,
                           "--ast",        "--extra-output", "storageLayout", "--"};
    const char **arguments = ARENA_ARRAY(arena, const char *, COUNT_OF(words) + files.count + 1);
    memcpy((void *)arguments, (const void *)words, sizeof words);
    for (size_t i = 0; i < files.count; i++) arguments[COUNT_OF(words) + i] = files.items[i];
    Command command = {
        .arguments = arguments,
        .environment = environment_with(arena, forge, overrides),
        .folder = forge->root,
        .activity = "building",
        .on_line = show_progress,
    };
    if (process_output(arena, &command, error)) return true;
    environment_mask(forge->root, error);
    const char *message = error_message(error);
    if (!forge->solc && (strstr(message, "no compiler versions") || strstr(message, "missing solc") ||
                         strstr(message, "error sending request")))
        text_add(&error->text, "\nWith --solc VERSION, assay installs a compiler for forge.");
    return FAIL_WITHIN(error, "cannot build %s", forge->root);
}

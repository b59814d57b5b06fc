#include "project/foundry/forge.h"

#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/platform.h"
#include "base/process.h"
#include "base/vector.h"
#include "project/environment.h"
#include "project/foundry/programs.h"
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
    if (!path && home) path = path_join(arena, home, ".foundry/bin/forge");
    bool is_projects = !path || !file_exists(path);
    if (is_projects && !(path = find_in_node_modules(arena, root)))
        return FAIL(
            error,
            "%s is a Foundry project, but forge is not in PATH: install Foundry, or give one .sol file without tests",
            root);
    *forge = (Forge){.program = path_join(arena, path_absolute(arena, path_folder(arena, path)), "forge"),
                     .root = root,
                     .is_projects = is_projects};
    return true;
}

const char *forge_version_text(Arena *arena, const char *root, Trust trust) {
    Forge forge;
    Error absent = {0};
    bool may_run = forge_find(arena, &forge, root, &absent) && (!forge.is_projects || trust == TRUST_ALL);
    error_free(&absent);
    return may_run ? answer_version_text(arena, forge.program) : "";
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
    Strings forced = codegen_for_forge(project->request.codegen); // of two with one name, the first counts
    FOR_EACH (setting, &forced) vector_push(&settings, *setting);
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
    forge->trust = project->request.trust;
    forge->stop = project->request.stop;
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

// A command with the forge's settings, and these in place of their namesakes. A null among the last may end them early.
//
// In a project's folder, forge would pass all of .env on to what it starts, LD_PRELOAD too, and would run git by the
// configuration in .git. It also runs the `solc` of each library's foundry.toml, unless a variable has settled the
// compiler or the EVM's version.
static Command command_with(Arena *arena, const Forge *forge, const char *const *overrides) {
    VECTOR(const char *) all = {0};
    for (const char *const *setting = overrides; *setting; setting++) vector_push(&all, *setting);
    vector_push(&all, "NO_COLOR=1");
    vector_push(&all, arena_printf(arena, "FOUNDRY_PROFILE=%s", forge->profile));
    if (forge->trust != TRUST_ALL) vector_push(&all, "GIT_DIR=/dev/null");
    if (forge_setting(forge, "FOUNDRY_CONFIG"))
        vector_push(&all, arena_printf(arena, "FOUNDRY_CONFIG=%s",
                                       path_join(arena, forge->root, forge_setting(forge, "FOUNDRY_CONFIG"))));
    if (forge->solc && !process_is_overridden("FOUNDRY_SOLC=", overrides))
        vector_push(&all, arena_printf(arena, "FOUNDRY_SOLC=%s", forge->solc));
    if (forge->vyper) vector_push(&all, arena_printf(arena, "FOUNDRY_VYPER_PATH=%s", forge->vyper));
    if (!forge->solc && forge->evm_version)
        vector_push(&all, arena_printf(arena, "FOUNDRY_EVM_VERSION=%s", forge->evm_version));
    vector_push(&all, NULL);
    FOR_EACH (setting, &forge->settings) {
        if (process_is_overridden(*setting, all.items) || (forge->solc && setting_names_solc(*setting))) continue;
        *vector_last(&all) = *setting;
        vector_push(&all, NULL);
    }
    Command command = {.environment = ARENA_COPY_ITEMS(arena, all),
                       .folder = forge->trust == TRUST_ALL ? forge->root : "/",
                       .stop = forge->stop};
    vector_free(&all);
    return command;
}

// `override` may be null.
static json_t *ask_config(Arena *arena, const Forge *forge, const char *override, Error *error) {
    Command command = command_with(arena, forge, ARGUMENTS(override));
    command.arguments = ARGUMENTS(forge->program, "config", "--json", "--root", forge->root);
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

// No library's configuration is read for this. The answer is kept as long as `inputs`, all that it depends on, stay.
static json_t *ask_compiler(Arena *arena, const Forge *forge, const char *inputs, Error *error) {
    const char *path = answer_path(arena, forge->program, 0, inputs), *kept = answer_recall(arena, path);
    json_t *answer = kept ? json_loads(kept, 0, NULL) : NULL;
    if (answer) return answer;
    json_t *config = ask_config(arena, forge, "FOUNDRY_AUTO_DETECT_REMAPPINGS=false", error);
    if (!config) return NULL;
    answer = json_pack("{sO?sO?}", "solc", json_at(config, "solc"), "evm_version", json_at(config, "evm_version"));
    char *text = memory_checked(json_dumps(answer, 0));
    answer_remember(path, bytes_of_string(text));
    free(text);
    json_decref(config);
    return answer;
}

// `forge config` would run the compiler, so the files are looked at first. What forge then says is checked too.
bool forge_choose_compiler(Arena *arena, Forge *forge, Error *error) {
    if (forge->is_projects && forge->trust != TRUST_ALL)
        return FAIL(
            error,
            "forge is not in PATH, and %s came with the project: install Foundry, or to run that one, give --trust all",
            forge->program);
    if (forge->solc) return true;
    const char *users = getenv("FOUNDRY_SOLC");
    if (users) {
        forge->solc = programs_resolve(arena, forge->root, users);
        return true;
    }
    const char *path = path_join(arena, forge->root, forge_setting(forge, "FOUNDRY_CONFIG") ?: "foundry.toml");
    ForgeFiles files = {forge->root, path, forge->profile, forge->settings, forge->trust};
    const char *inputs = programs_check(arena, &files, error);
    json_t *answer = inputs ? ask_compiler(arena, forge, inputs, error) : NULL;
    const char *solc = json_string_at(answer, "solc"), *evm_version = json_string_at(answer, "evm_version");
    if (solc) forge->solc = programs_resolve(arena, forge->root, solc);
    if (evm_version) forge->evm_version = arena_string(arena, evm_version);
    bool is_chosen = answer && (!solc || programs_check_choice(arena, &files, solc, "solc", path, error));
    json_decref(answer);
    return is_chosen;
}

json_t *forge_config(Arena *arena, const Forge *forge, Version compiler, Error *error) {
    // The compiler bounds evm_version, and this spares forge running it.
    const char *solc = compiler ? arena_printf(arena, "FOUNDRY_SOLC=%s", version_text(compiler).text) : NULL;
    json_t *config = ask_config(arena, forge, solc, error);
    const char *vyper = json_string_at(config, "vyper.path");
    ForgeFiles files = {.root = forge->root, .trust = forge->trust};
    if (!vyper || programs_check_choice(arena, &files, vyper, "vyper", "The project's configuration", error))
        return config;
    json_decref(config);
    return NULL;
}

static void show_progress(const char *line) {
    if (string_starts_with(line, "Compiling ") || string_starts_with(line, "Installing ") ||
        (string_starts_with(line, "Solc ") && strstr(line, " finished in ")))
        log_progress("forge: %s", line);
}

// Hundreds of them may come before the error. Each ends at an empty line.
static void drop_warnings(Text *said) {
    for (char *warning = said->data; (warning = strstr(warning, "\nWarning ("));) {
        const char *rest = strstr(warning, "\n\n");
        rest = rest ? rest + 1 : said->data + said->length;
        said->length -= (size_t)(rest - warning);
        memmove(warning, rest, strlen(rest) + 1);
    }
}

bool forge_build(Arena *arena, const Forge *forge, const char *folder, Strings files, bool skips_none, Error *error) {
    // forge prefers variables to its own options. `force` would also delete the project's saved failures, and dynamic
    // linking rewrites `new` in tests.
    const char *const *overrides = ARGUMENTS(
        "FOUNDRY_CACHE=true", "FOUNDRY_FORCE=false", "FOUNDRY_SIZES=false", "FOUNDRY_DYNAMIC_TEST_LINKING=false",
        "FOUNDRY_LINT_LINT_ON_BUILD=false", "FOUNDRY_BUILD_INFO=false",
        arena_printf(arena, "FOUNDRY_OUT=%s/out", folder), arena_printf(arena, "FOUNDRY_CACHE_PATH=%s/cache", folder),
        arena_printf(arena, "FOUNDRY_BUILD_INFO_PATH=%s/out/build-info", folder),
        skips_none ? "FOUNDRY_SKIP=[]" : NULL);
    const char *words[] = {forge->program, "build",          "--root",        forge->root,
                           "--ast",        "--extra-output", "storageLayout", "--"};
    const char **arguments = ARENA_ARRAY(arena, const char *, COUNT_OF(words) + files.count + 1);
    memcpy((void *)arguments, (const void *)words, sizeof words);
    for (size_t i = 0; i < files.count; i++) arguments[COUNT_OF(words) + i] = files.items[i];
    Command command = command_with(arena, forge, overrides);
    command.arguments = arguments;
    command.activity = "building";
    command.on_line = show_progress;
    if (process_output(arena, &command, error)) return true;
    if (strstr(error_message(error), "\nError (")) drop_warnings(&error->text);
    environment_mask(forge->root, error);
    const char *message = error_message(error);
    if (strstr(message, "no compiler versions") || strstr(message, "missing solc") ||
        strstr(message, "error sending request"))
        text_add(&error->text, "\nWith --solc VERSION, assay installs a compiler for forge.");
    return FAIL_WITHIN(error, "cannot build %s", forge->root);
}

#include "project/solidity/compiler.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/process.h"
#include "base/vector.h"
#include "project/load/answer.h"

#define NODE_WARNINGS "--no-warnings"
// The compiler recurses on nested expressions; Node's default stack is an eighth of what a native one gets.
#define NODE_STACK "--stack-size=4000"

extern const char embedded_solc_bridge_js[];

static bool is_javascript(const char *path) {
    return string_ends_with(path, ".js") || string_ends_with(path, ".cjs");
}

static const char *execute(Arena *arena, const char *path, const char *option, Command command, Error *error) {
    const char *const *bridged =
        ARGUMENTS("node", NODE_WARNINGS, NODE_STACK, "--eval", embedded_solc_bridge_js, path, option);
    const char *const *native = ARGUMENTS(path, option);
    command.arguments = is_javascript(path) ? bridged : native;
    return process_output(arena, &command, error);
}

static bool is_script(const char *path) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) return false;
    char start[2];
    bool script = fread(start, sizeof start, 1, stream) == 1 && memcmp(start, "#!", sizeof start) == 0;
    fclose(stream);
    return script;
}

bool compiler_at(Arena *arena, Compiler *compiler, const char *path, Error *error) {
    if (file_is_folder(path)) path = path_join(arena, path, "soljson.js");
    if (!file_exists(path)) return FAIL(error, "there is no compiler at %s", path);
    *compiler = (Compiler){.path = path_absolute(arena, path)};
    // npm's solcjs command is a script beside the build itself.
    const char *build = path_join(arena, path_folder(arena, compiler->path), "soljson.js");
    if (is_script(compiler->path) && file_exists(build)) compiler->path = build;
    // A version manager's program may go by the name that it is called with.
    if (!is_javascript(compiler->path))
        compiler->path = path_join(arena, path_absolute(arena, path_folder(arena, path)), path_name(path));

    // A program may stand for a different compiler each time, as a version manager's does.
    const char *memo = is_javascript(compiler->path) ? answer_path(arena, compiler->path, 0, "--version") : NULL;
    const char *answer = memo ? answer_recall(arena, memo) : NULL;
    if (!answer) {
        answer = execute(arena, compiler->path, "--version", (Command){0}, error);
        if (!answer) return false;
        if (memo) answer_remember(memo, bytes_of_string(answer));
    }
    compiler->version = version_find(answer);
    if (!compiler->version) return FAIL(error, "%s is not a Solidity compiler: it gives no version", path);
    return compiler->version >= OLDEST_COMPILER ||
           FAIL(error, "%s is solc %s, and assay needs %s or later", path, version_text(compiler->version).text,
                version_text(OLDEST_COMPILER).text);
}

static bool suits(Version version, Strings ranges) {
    return version >= OLDEST_COMPILER && version_satisfies(version, ranges);
}

static bool find_in_path(Arena *arena, Compiler *compiler, Strings ranges) {
    const char *path = process_find(arena, "solc");
    Error unusable = {0};
    bool found = path && compiler_at(arena, compiler, path, &unusable) && suits(compiler->version, ranges);
    error_free(&unusable);
    return found;
}

// Searches a folder whose entries are named after versions. Each is a compiler, or a folder that holds solc-VERSION.
static bool find_in_store(Arena *arena, Compiler *compiler, Strings ranges, const char *store) {
    *compiler = (Compiler){0};
    Strings names = file_list(arena, store);
    FOR_EACH (name, &names) {
        Version version = version_find(*name);
        if (version <= compiler->version || !suits(version, ranges)) continue;
        const char *path = path_join(arena, store, *name);
        if (file_is_folder(path)) path = arena_printf(arena, "%s/solc-%s", path, version_text(version).text);
        if (file_exists(path)) *compiler = (Compiler){version, path};
    }
    return compiler->version;
}

static bool find_in_stores(Arena *arena, Compiler *compiler, Strings ranges) {
    Strings stores = compiler_stores(arena);
    FOR_EACH (store, &stores)
        if (find_in_store(arena, compiler, ranges, *store)) return true;
    return false;
}

// Anyone may have put that file there, so unless the project is trusted, the official build of its version stands in.
static bool vouch_for(Arena *arena, Compiler *compiler, Trust trust) {
    const char *version = arena_string(arena, version_text(compiler->version).text);
    Error unavailable = {0};
    bool found = trust == TRUST_ALL || compiler_find_installed(arena, compiler, (Strings){&version, 1}) ||
                 compiler_install(arena, compiler, (Strings){&version, 1}, &unavailable);
    if (!found) log_warning("cannot install solc %s; with --trust all, the one in node_modules is run", version);
    error_free(&unavailable);
    return found;
}

static bool find_in_node_modules(Arena *arena, Compiler *compiler, Strings ranges, const char *folder) {
    for (;; folder = path_folder(arena, folder)) {
        const char *manifest = file_peek_text(arena, path_join(arena, folder, "node_modules/solc/package.json"));
        const char *version = manifest ? skim_string_at(arena, skim_of(bytes_of_string(manifest)), "version") : NULL;
        *compiler =
            (Compiler){version ? version_find(version) : 0, path_join(arena, folder, "node_modules/solc/soljson.js")};
        if (suits(compiler->version, ranges) && file_exists(compiler->path)) return true;
        if (string_equal(folder, "/")) return false;
    }
}

bool compiler_find_own(Arena *arena, Compiler *compiler, Strings ranges, const char *folder, Trust trust) {
    return find_in_path(arena, compiler, ranges) || find_in_stores(arena, compiler, ranges) ||
           (find_in_node_modules(arena, compiler, ranges, folder) && vouch_for(arena, compiler, trust));
}

bool compiler_find_installed(Arena *arena, Compiler *compiler, Strings ranges) {
    return find_in_store(arena, compiler, ranges, path_in_cache(arena, "solc"));
}

// Null for a program.
static const char *range_of(Arena *arena, const char *request) {
    const char *range = request + (request[0] == 'v');
    range = arena_substring(arena, range, strcspn(range, "+"));
    return !strchr(request, '/') && version_range_is_valid(range) ? range : NULL;
}

bool compiler_request_is_range(const char *request) {
    Arena arena = {0};
    bool is_range = range_of(&arena, request);
    arena_free(&arena);
    return is_range;
}

bool compiler_parse_request(Arena *arena, const char **range, Compiler *compiler, const char *request, Error *error) {
    *compiler = (Compiler){.path = request};
    if ((*range = range_of(arena, request))) {
        Version exact = version_find(*range);
        if (exact && exact < OLDEST_COMPILER && string_equal(*range, version_text(exact).text))
            return FAIL(error, "--solc %s: assay needs %s or later", request, version_text(OLDEST_COMPILER).text);
        return true;
    }
    // A file of that name in the working folder may be a project's.
    const char *path = strchr(request, '/') ? request : process_find(arena, request);
    if (!path && !file_exists(path = request))
        return FAIL(error, "--solc %s: that is neither a version nor a program", request);
    trust_note(arena, path);
    return compiler_at(arena, compiler, path, error);
}

// A script that runs the bridge on one JavaScript build.
static const char *write_launcher(Arena *arena, const Compiler *compiler, Error *error) {
    json_t *build = json_string(compiler->path);
    char *quoted = build ? json_dumps(build, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) : NULL;
    json_decref(build);
    if (!quoted) {
        error_format(error, "%s is not UTF-8 in its path", compiler->path);
        return NULL;
    }
    const char *script =
        arena_printf(arena, "#!/usr/bin/env -S node " NODE_WARNINGS " " NODE_STACK "\nprocess.argv[1] = %s;\n%s",
                     quoted, embedded_solc_bridge_js);
    free(quoted);
    const char *path = path_in_cache(arena, arena_printf(arena, "launchers/%016" PRIx64 ".cjs", hash_string(script)));
    if (access(path, X_OK) == 0) return path;
    if (!file_exists(path) && !file_write(path, bytes_of_string(script), error)) return NULL;
    return chmod(path, 0755) == 0 || FAIL(error, "cannot make %s a program: %s", path, strerror(errno)) ? path : NULL;
}

const char *compiler_program(Arena *arena, Compiler *compiler, const char *request, const char *folder, Trust trust,
                             Error *error) {
    const char *range;
    if (!compiler_parse_request(arena, &range, compiler, request, error)) return NULL;
    Strings ranges = {&range, 1};
    if (range && !compiler_find_own(arena, compiler, ranges, folder, trust) &&
        !compiler_find_installed(arena, compiler, ranges) && !compiler_install(arena, compiler, ranges, error)) {
        error_prefix(error, "cannot install solc %s", range);
        return NULL;
    }
    return is_javascript(compiler->path) ? write_launcher(arena, compiler, error) : compiler->path;
}

bool compiler_run(Arena *arena, Skim *output, const Compiler *compiler, const char *input, const char *subject,
                  const atomic_bool *stop, Error *error) {
    const char *memo = answer_path(arena, compiler->path, compiler->version, input),
               *answer = answer_recall(arena, memo);
    if (answer && skim_is_object(*output = skim_of(bytes_of_string(answer)))) return true;

    VersionText version = version_text(compiler->version);
    log_progress("Compiling %s with solc %s", subject, version.text);
    answer = execute(arena, compiler->path, "--standard-json",
                     (Command){.input = bytes_of_string(input), .activity = "compiling", .stop = stop}, error);
    if (!answer) return FAIL_WITHIN(error, "solc %s", version.text);
    *output = skim_of(bytes_of_string(answer));
    if (!skim_is_object(*output)) return FAIL(error, "%s did not answer in JSON: %.200s", compiler->path, answer);
    answer_remember(memo, *output);
    return true;
}

// A Hardhat project. Its build-info files hold all that is needed, but outlive the contracts in them: the artifacts
// tell which are current.
#include "base/file.h"
#include "base/log.h"
#include "project/hardhat/build.h"
#include "project/load/loader.h"
#include "project/load/tree.h"
#include "project/solidity/compiler.h"
#include "project/solidity/lexer.h"

typedef struct HardhatReader {
    Loader *loader;
    Arena *scratch;
    const char *root;
    VECTOR(const char *) infos; // paths of the build-info files
    Map artifacts;              // by artifact_key()
    Arena info;                 // holds one at a time
} HardhatReader;

// Without a contract's name, stands for all those of the source.
static uint64_t artifact_key(const char *info_path, const char *source_name, const char *name) {
    return hash_mix(hash_mix(hash_string(path_name(info_path)), hash_string(source_name)), hash_string(name));
}

static void note_artifact(HardhatReader *reader, const char *path) {
    Arena *arena = &reader->info;
    arena_reset(arena);
    Error unreadable = {0};
    Skim artifact = {0}, debug = {0};
    const char *debug_path = arena_printf(arena, "%.*sdbg.json", (int)(strlen(path) - strlen("json")), path);
    bool read = skim_read(arena, &artifact, path, &unreadable) &&
                (!file_exists(debug_path) || skim_read(arena, &debug, debug_path, &unreadable));
    error_free(&unreadable);
    const char *id = skim_string_at(arena, artifact, "buildInfoId");
    const char *info = id ? arena_printf(arena, "%s.json", id) : skim_string_at(arena, debug, "buildInfo");
    const char *source = skim_string_at(arena, artifact, id ? "inputSourceName" : "sourceName");
    const char *name = skim_string_at(arena, artifact, "contractName");
    if (!read || !info || !source || !name) return;
    map_add(&reader->artifacts, artifact_key(info, source, name));
    map_add(&reader->artifacts, artifact_key(info, source, ""));
}

static void note_folder(HardhatReader *reader, const char *folder) {
    Strings paths = files_under(reader->scratch, folder, ".json", (Strings){0});
    const char *infos = path_join(reader->scratch, folder, "build-info/");
    FOR_EACH (path, &paths) {
        if (string_ends_with(*path, ".dbg.json") || string_ends_with(*path, ".output.json")) continue;
        if (string_starts_with(*path, infos))
            vector_push(&reader->infos, *path);
        else
            note_artifact(reader, *path);
    }
}

// The configuration is a program, so a folder that it chooses is found by what it holds. forge's has no artifacts of
// this form.
static void find_artifacts(HardhatReader *reader, const char *folder, unsigned depth) {
    if (file_is_folder(path_join(reader->scratch, folder, "build-info"))) {
        note_folder(reader, folder);
        if (!reader->artifacts.count) reader->infos.count = 0;
        return;
    }
    Strings names = depth ? file_list(reader->scratch, folder) : (Strings){0};
    FOR_EACH (name, &names) {
        const char *path = path_join(reader->scratch, folder, *name);
        if (!reader->artifacts.count && !string_equal(*name, "node_modules") && !hardhat_config(reader->scratch, path))
            find_artifacts(reader, path, depth - 1);
    }
}

static int newest_first(const void *left, const void *right) {
    double a = file_written_at(*(const char *const *)left), b = file_written_at(*(const char *const *)right);
    return a != b ? (a < b) - (a > b) : strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void survey(HardhatReader *reader) {
    reader->infos.count = 0;
    map_clear(&reader->artifacts);
    find_artifacts(reader, path_join(reader->scratch, reader->root, "artifacts"), 0);
    if (!reader->artifacts.count) find_artifacts(reader, reader->root, 2);
    if (reader->artifacts.count) note_folder(reader, path_join(reader->scratch, reader->root, "cache/test-artifacts"));
    SORT(&reader->infos, newest_first);
}

// Hardhat 3 calls sources project/PATH and npm/PACKAGE@VERSION/PATH.
static Source locate(const HardhatReader *reader, const char *name, bool has_schemes) {
    Arena *arena = reader->scratch;
    Source source = {.name = name, .path = name};
    const char *at = has_schemes && string_starts_with(name, "npm/") && name[4] ? strchr(name + 5, '@') : NULL;
    if (at) source.path = arena_printf(arena, "%.*s%s", (int)(at - name - 4), name + 4, at + strcspn(at, "/"));
    if (has_schemes && string_starts_with(name, "project/")) source.path = name + strlen("project/");
    source.absolute_path = path_join(arena, reader->root, source.path);
    const char *package = file_exists(source.absolute_path) ? NULL : node_module_path(arena, reader->root, source.path);
    if (package) source.absolute_path = package;
    source.is_dependency = at || package || source_name_is_dependency(source.path);
    return source;
}

// A source as one compilation saw it.
typedef struct BuiltSource {
    Source source;
    bool is_current;    // its file has this text
    bool has_artifacts; // that come from this compilation
} BuiltSource;

static BuiltSource input_of(HardhatReader *reader, const char *info_path, bool has_schemes, SkimMember member) {
    const char *name = skim_string(reader->scratch, member.key);
    const char *content = skim_string_at(&reader->info, member.value, "content");
    BuiltSource input = {.source = locate(reader, name ? name : "", has_schemes)};
    input.source.text = bytes_of_string(content ? content : "");
    Error absent = {0};
    Bytes text;
    input.is_current =
        file_read(&reader->info, &text, input.source.absolute_path, &absent) && bytes_equal(text, input.source.text);
    error_free(&absent);
    input.has_artifacts = map_find(&reader->artifacts, artifact_key(info_path, input.source.name, ""));
    return input;
}

static bool is_reconfigured(const HardhatReader *reader) {
    Arena *arena = reader->scratch;
    double built = MAX(file_written_at(path_join(arena, reader->root, "cache/solidity-files-cache.json")),
                       file_written_at(path_join(arena, reader->root, "cache/compile-cache.json")));
    FOR_EACH (info, &reader->infos) built = MAX(built, file_written_at(*info));
    return hardhat_configured_at(arena, reader->root) > built;
}

// True if every source that was built, and every one in the same top folders, was last built as it is today.
static bool is_fresh(HardhatReader *reader) {
    Arena *scratch = reader->scratch;
    Map current = {0}, tops = {0};
    VECTOR(const char *) wanted = {0};
    bool fresh = reader->infos.count;
    FOR_EACH (path, &reader->infos) {
        arena_reset(&reader->info);
        Error unreadable = {0};
        Skim info = {0};
        fresh = fresh && skim_read(&reader->info, &info, *path, &unreadable);
        error_free(&unreadable);
        Skim sources = skim_at(info, "input.sources");
        bool has_schemes = skim_at(info, "userSourceNameMap").size;
        FOR_EACH_MEMBER (member, sources) {
            BuiltSource input = input_of(reader, *path, has_schemes, member);
            const Source *source = &input.source;
            uint64_t key = hash_string(source->absolute_path);
            if (map_add(&current, key)) map_at(&current, key)->number = input.is_current;
            if (file_exists(source->absolute_path))
                vector_push(&wanted, source->absolute_path);
            else if (source->is_dependency)
                continue;
            fresh &= input.is_current || !input.has_artifacts;
            const char *top = arena_substring(scratch, source->path, strcspn(source->path, "/"));
            if (source->is_dependency || !map_add(&tops, hash_string(top))) continue;
            Strings others = files_under(scratch, path_join(scratch, reader->root, top), ".sol", (Strings){0});
            FOR_EACH (other, &others) vector_push(&wanted, *other);
        }
    }
    FOR_EACH (path, &wanted) fresh = fresh && map_at(&current, hash_string(*path))->number;
    map_free(&current);
    map_free(&tops);
    vector_free(&wanted);
    return fresh;
}

// `is_outdated` has the hashes of the names of those sources that have changed since this compilation.
static bool add_contracts(HardhatReader *reader, const char *path, Compilation *compilation, Skim sources,
                          const Map *is_outdated, Error *error) {
    FOR_EACH_MEMBER (source, sources) {
        const char *source_name = skim_string(&reader->info, source.key);
        const SourceFile *file = source_name ? loader_find_source(reader->loader, source_name) : NULL;
        if (!file || map_find(is_outdated, hash_string(source_name))) continue;
        FOR_EACH_MEMBER (contract, source.value) {
            const char *name = skim_string(&reader->info, contract.key);
            // Hardhat 3 writes no artifacts for what is only imported.
            if (!name ||
                !(file->source.is_dependency ? !loader_has_contract(reader->loader, source_name, name)
                                             : !!map_find(&reader->artifacts, artifact_key(path, source_name, name))))
                continue;
            CompiledContract compiled = compiled_contract_of(contract.value);
            compiled.name = name;
            compiled.source_name = source_name;
            compiled.compilation = compilation;
            compiled.is_own = !file->source.is_dependency;
            if (!loader_add_contract(reader->loader, &compiled, error)) return false;
        }
    }
    return true;
}

// Hardhat takes its settings only from the project, so other code is made from the input that it gave the compiler.
static bool compile_again(HardhatReader *reader, Skim *output, Skim info, const char *version, Error *error) {
    Arena *arena = &reader->info;
    json_t *input = skim_parse(skim_at(info, "input"));
    Compiler compiler;
    Strings range = {&version, 1};
    bool has_compiler =
        ((input && version && version_range_is_valid(version)) || FAIL(error, "cannot read its compiler's input")) &&
        (compiler_find_installed(arena, &compiler, range) || compiler_install(arena, &compiler, range, error));
    if (has_compiler) codegen_apply(reader->loader->request->codegen, json_at(input, "settings"), compiler.version);
    char *text = has_compiler ? memory_checked(json_dumps(input, JSON_COMPACT)) : NULL;
    bool is_compiled = text && compiler_run(arena, output, &compiler, text, path_name(reader->root), NULL, error) &&
                       !output_has_errors(*output, error);
    free(text);
    json_decref(input);
    return is_compiled;
}

static bool add_build_info(HardhatReader *reader, const char *path, Error *error) {
    Loader *loader = reader->loader;
    Arena *arena = &reader->info;
    arena_reset(arena);
    Skim info, holder;
    if (!skim_read(arena, &info, path, error)) return false;
    const char *output_path = arena_printf(arena, "%.*soutput.json", (int)(strlen(path) - strlen("json")), path);
    if (!file_exists(output_path))
        holder = info;
    else if (!skim_read(arena, &holder, output_path, error))
        return false;

    Skim inputs = skim_at(info, "input.sources");
    bool has_schemes = skim_at(info, "userSourceNameMap").size;
    Map outdated = {0};
    FOR_EACH_MEMBER (member, inputs) {
        BuiltSource input = input_of(reader, path, has_schemes, member);
        bool is_uninstalled = input.source.is_dependency && !file_exists(input.source.absolute_path);
        if (!input.is_current && !is_uninstalled)
            map_add(&outdated, hash_string(input.source.name));
        else if (!loader_find_source(loader, input.source.name))
            loader_add_source(loader, input.source);
        if (!loader_check_limits(loader, error)) break;
    }
    Compilation compilation = {.version = skim_string_at(arena, info, "solcVersion")};
    Skim output = skim_at(holder, "output");
    bool added = !loader->request->codegen || compile_again(reader, &output, info, compilation.version, error);
    loader_add_output_sources(loader, &compilation, output);
    added = added && loader_check_limits(loader, error) &&
            add_contracts(reader, path, &compilation, skim_at(output, "contracts"), &outdated, error);
    map_free(&outdated);
    map_free(&compilation.sources);
    return added || FAIL_WITHIN(error, "%s", path);
}

// The configuration is a program, so only Hardhat can tell what it depends on. Where Hardhat cannot run, artifacts
// serve if nothing shows them to be stale.
static bool bring_up_to_date(HardhatReader *reader, Error *error) {
    Trust trust = reader->loader->request->trust;
    bool is_built = hardhat_build(reader->scratch, reader->root, trust, error);
    survey(reader);
    if (is_built) return true;
    bool is_installed = hardhat_is_installed(reader->scratch, reader->root);
    if (!is_fresh(reader) || (is_installed && is_reconfigured(reader))) return false;
    if (is_installed && trust != TRUST_NONE)
        log_warning("the last build is used, since it is of today's sources: %s", error_message(error));
    error_free(error);
    return true;
}

static bool has_built(HardhatReader *reader, const char *target) {
    FOR_EACH (path, &reader->infos) {
        arena_reset(&reader->info);
        Error unreadable = {0};
        Skim info = {0};
        bool is_read = skim_read(&reader->info, &info, *path, &unreadable);
        error_free(&unreadable);
        bool has_schemes = skim_at(info, "userSourceNameMap").size;
        Skim sources = is_read ? skim_at(info, "input.sources") : (Skim){0};
        FOR_EACH_MEMBER (member, sources) {
            BuiltSource input = input_of(reader, *path, has_schemes, member);
            if (input.has_artifacts && file_is_same(input.source.absolute_path, target)) return true;
        }
    }
    return false;
}

// A file outside the folders that Hardhat builds is compiled as the latest of those were.
static bool add_left_out(HardhatReader *reader, Error *error) {
    Loader *loader = reader->loader;
    return (!reader->infos.count || skim_read(reader->scratch, &loader->build_input, reader->infos.items[0], error)) &&
           load_solidity(loader, error);
}

// Hardhat 3 alone calls its sources project/PATH.
static bool has_solidity_tests(const Loader *loader) {
    FOR_EACH (draft, &loader->drafts) {
        const Contract *contract = &(*draft)->contract;
        if (!string_starts_with(contract->source_name, "project/") || !contract->creation.size) continue;
        FOR_EACH (function, &contract->abi.functions)
            if (string_starts_with(function->name, "test") || string_starts_with(function->name, "invariant"))
                return true;
    }
    return false;
}

// Only Hardhat can read its configuration, but one without the key has no such settings.
static json_t *settings_without_hardhat(Arena *arena, const char *root) {
    const char *text = file_peek_text(arena, hardhat_config(arena, root)) ?: "";
    for (Token token = token_after((Token){text, 0}); token.length; token = token_after(token))
        if (token_is(token, "test") && strchr(":,}", *token_after(token).start))
            return json_pack("{ss}", "unreadable", "test.solidity, which only Hardhat can read");
    return json_object();
}

static bool read_test_settings(Loader *loader, Error *error) {
    Project *project = loader->project;
    const char *root = loader->folder;
    if (!project->request.profile) project->request.profile = getenv("HARDHAT_TEST_PROFILE");
    bool may_run = loader->request->trust != TRUST_NONE && hardhat_is_installed(&loader->scratch, root);
    json_t *settings = may_run
                           ? hardhat_test_settings(&loader->scratch, root, project->request.profile ?: "default", error)
                           : settings_without_hardhat(&loader->scratch, root);
    json_array_append_new(project->documents, settings);
    project->forge_config = settings;
    project->is_hardhat_3 = true;
    project->forge_version = 0; // its defaults are not Hardhat's
    return settings;
}

bool load_hardhat(Loader *loader, Error *error) {
    HardhatReader reader = {.loader = loader, .scratch = &loader->scratch, .root = loader->folder};
    loader->project->root = arena_string(loader->arena, reader.root);
    bool loaded = bring_up_to_date(&reader, error);
    if (loaded && !loader->project->is_folder && !has_built(&reader, loader->request->target))
        loaded = add_left_out(&reader, error);
    else
        FOR_EACH (path, &reader.infos) loaded = loaded && add_build_info(&reader, *path, error);
    loaded = loaded && (!has_solidity_tests(loader) || read_test_settings(loader, error));
    vector_free(&reader.infos);
    map_free(&reader.artifacts);
    arena_free(&reader.info);
    return loaded;
}

#include "project/vyper/vyper.h"

#include <glob.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "project/load/answer.h"
#include "project/vyper/compiler.h"
#include "project/vyper/imports.h"

#define HAS_MODULES VERSION(0, 4, 0)

// One contract's file, and all that it imports.
typedef struct VyperBuild {
    Loader *loader;
    Arena *arena;
    VECTOR(SourceFile *) files;
    VECTOR(const char *) folders; // in which imports were found
    const char *top;              // holds all of both; the compiler's paths start here
    Compiler compiler;
    Skim output;
} VyperBuild;

static SourceFile *add_file(Loader *loader, const char *path, bool is_given, Error *error) {
    Arena *arena = &loader->scratch;
    const char *absolute = path_absolute(arena, path), *name = path_within(arena, loader->project->root, absolute);
    SourceFile *file = loader_find_source(loader, name);
    if (file) return file;
    const char *shown =
        loader->request->target[0] == '/' ? absolute : path_relative(arena, path_absolute(arena, "."), absolute);
    const char *text = file_check_path(shown, error) ? file_read_text(arena, shown, error) : NULL;
    if (!text || !file_check_utf8(text, shown, error)) return NULL;
    bool is_installed = source_name_is_dependency(name) || strstr(name, "site-packages/") || strstr(name, "/lib/");
    file = loader_add_source(loader, (Source){.name = name,
                                              .path = shown,
                                              .absolute_path = absolute,
                                              .text = text_as_forge_reads(arena, bytes_of_string(text)),
                                              .is_dependency = !is_given && is_installed});
    return loader_check_limits(loader, error) ? file : NULL;
}

static const char *find_in(Arena *arena, const char *folder, const char *import) {
    static const char *const endings[] = {"vy", "vyi", "json"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *path = arena_printf(arena, "%s/%s.%s", folder, import, endings[i]);
        if (file_exists(path)) return path;
    }
    return NULL;
}

// In the folders that match the pattern below `base`, whose own name may hold any characters.
static const char *search(VyperBuild *build, const char *base, const char *pattern, const char *import) {
    Text escaped = {0};
    for (const char *at = base; *at; at++) text_printf(&escaped, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    text_add(&escaped, pattern);
    glob_t matches = {0};
    glob(text_string(&escaped), 0, NULL, &matches);
    const char *found = NULL;
    for (size_t i = 0; !found && i < matches.gl_pathc; i++) {
        const char *folder = path_absolute(build->arena, matches.gl_pathv[i]);
        found = find_in(build->arena, folder, import);
        if (found && !strings_contain((Strings){build->folders.items, build->folders.count}, folder))
            vector_push(&build->folders, folder);
    }
    globfree(&matches);
    text_free(&escaped);
    return found;
}

// Null for one of the compiler's own, and for one that it will report as missing.
static const char *resolve(VyperBuild *build, const char *importer, const char *import) {
    static const char packages[] = "/lib/python*/site-packages";
    static const char *const below[] = {"", "/src", "/lib/*/src", "/lib/pypi", "/.venv/lib/python*/site-packages"};
    Arena *arena = build->arena;
    const char *folder = path_folder(arena, importer), *found = NULL;
    if (*import == '.') return find_in(arena, folder, import);
    for (; !found && !string_equal(folder, "/"); folder = path_folder(arena, folder))
        for (size_t i = 0; !found && i < COUNT_OF(below); i++) found = search(build, folder, below[i], import);
    const char *environment = getenv("VIRTUAL_ENV");
    if (!found && environment) found = search(build, environment, packages, import);
    const char *program = path_absolute(arena, build->compiler.path);
    return found ?: search(build, path_folder(arena, path_folder(arena, program)), packages, import);
}

static void raise_top(VyperBuild *build, const char *path) {
    while (!string_starts_with(path_join(build->arena, path, ""), path_join(build->arena, build->top, "")))
        build->top = path_folder(build->arena, build->top);
}

static bool gather(VyperBuild *build, SourceFile *file, Error *error) {
    FOR_EACH (known, &build->files)
        if (*known == file) return true;
    vector_push(&build->files, file);
    raise_top(build, file->source.absolute_path);
    Strings imports = vyper_imports(build->arena, (const char *)file->source.text.data);
    FOR_EACH (import, &imports) {
        const char *path = resolve(build, file->source.absolute_path, *import);
        SourceFile *imported = path ? add_file(build->loader, path, false, error) : NULL;
        if (path && !(imported && gather(build, imported, error))) return false;
    }
    return true;
}

static const char *key_of(const VyperBuild *build, const SourceFile *file) {
    return path_relative(build->arena, build->top, file->source.absolute_path);
}

// The compiler gives a module's index only if it is asked for something of it.
static json_t *standard_input(VyperBuild *build) {
    json_t *sources = json_object(), *interfaces = json_object(), *selection = json_object(), *folders = json_array();
    FOR_EACH (folder, &build->folders) raise_top(build, *folder);
    FOR_EACH (folder, &build->folders)
        json_array_append_new(folders, json_string(path_relative(build->arena, build->top, *folder)));
    json_array_append_new(folders, json_string("."));
    FOR_EACH (file, &build->files) {
        const char *key = key_of(build, *file);
        Bytes text = (*file)->source.text;
        bool is_first = file == build->files.items;
        bool is_source = is_first || (build->compiler.version >= HAS_MODULES && string_ends_with(key, ".vy"));
        Skim abi = skim_is_array(skim_of(text)) ? skim_of(text) : skim_at(skim_of(text), "abi");
        json_object_set_new(is_source ? sources : interfaces, key,
                            string_ends_with(key, ".json") ? json_pack("{so?}", "abi", skim_parse(abi))
                                                           : json_pack("{ss}", "content", text.data));
        if (is_source)
            json_object_set_new(selection, key,
                                is_first ? json_pack("[sss]", "abi", "evm.bytecode", "evm.deployedBytecode")
                                         : json_pack("[s]", "ast"));
    }
    return json_pack("{sssosos{soso}}", "language", "Vyper", "sources", sources, "interfaces", interfaces, "settings",
                     "outputSelection", selection, "search_paths", folders);
}

static bool run(VyperBuild *build, Error *error) {
    Arena *arena = build->arena;
    const char *subject = build->files.items[0]->source.path, *program = build->compiler.path;
    VersionText version = version_text(build->compiler.version);
    json_t *input = standard_input(build);
    char *text = memory_checked(json_dumps(input, JSON_COMPACT | JSON_ENSURE_ASCII));
    json_decref(input);
    const char *memo = answer_path(arena, program, build->compiler.version, text), *answer = answer_recall(arena, memo);
    if (!answer) {
        log_progress("Compiling %s with vyper %s", subject, version.text);
        Command command = {.arguments = ARGUMENTS(program, "--standard-json"),
                           .folder = "/",
                           .input = bytes_of_string(text),
                           .activity = "compiling"};
        answer = process_output(arena, &command, error);
        if (answer && skim_is_object(skim_of(bytes_of_string(answer)))) answer_remember(memo, bytes_of_string(answer));
    }
    free(text);
    build->output = skim_of(bytes_of_string(answer ?: ""));
    if (answer && !skim_is_object(build->output)) error_format(error, "it did not answer in JSON: %.200s", answer);
    if (skim_is_object(build->output) && !output_has_errors(build->output, error)) return true;
    return FAIL(error, "vyper %s cannot compile %s:\n%s", version.text, subject, error_message(error));
}

static Skim member_of(Arena *arena, Skim object, const char *key) {
    FOR_EACH_MEMBER (member, object)
        if (string_equal(skim_string(arena, member.key) ?: "", key)) return member.value;
    return (Skim){0};
}

// Where a line and column are, in characters.
static long offset_at(const Source *source, const json_t *place, size_t first) {
    Bytes line = source_line_text(source, (unsigned)json_integer_value(json_array_get(place, first)));
    long offset = (long)json_integer_value(json_array_get(place, first + 1));
    for (const uint8_t *at = source->text.data; line.data && at < line.data; at++) offset += *at >> 6 != 2;
    return offset;
}

// Before 0.4, the compressed map skips instructions without saying which. So one is made as it is since, from the
// places by pc, if the compiler gave those. Either is the JSON text.
static Skim map_by_byte(Arena *arena, const Source *source, Skim code) {
    json_t *places = skim_parse(skim_at(code, "sourceMapFull.pc_pos_map"));
    Text map = {0};
    for (size_t pc = 0, size = places ? skim_at(code, "object").size / 2 : 0; pc < size; pc++) {
        const json_t *place = json_object_get(places, arena_printf(arena, "%zu", pc));
        long start = place ? offset_at(source, place, 0) : -1;
        text_printf(&map, "%ld:%ld:0;", start, place ? offset_at(source, place, 2) - start : -1);
    }
    json_decref(places);
    return bytes_of_string(arena_printf(arena, "\"%s\"", text_finish(&map, arena)));
}

static bool add_contract(const VyperBuild *build, Error *error) {
    Arena *arena = build->arena;
    VersionText version = version_text(build->compiler.version);
    Compilation compilation = {.version = version.text};
    Skim sources = skim_at(build->output, "sources");
    FOR_EACH (file, &build->files)
        compilation_add(&compilation, skim_index(skim_at(member_of(arena, sources, key_of(build, *file)), "id")),
                        *file);
    const SourceFile *file = build->files.items[0];
    SkimMember contract = {0};
    skim_next(&contract, member_of(arena, skim_at(build->output, "contracts"), key_of(build, file)));
    CompiledContract compiled = compiled_contract_of(contract.value);
    compiled.name = skim_string(arena, contract.key) ?: file->source.name;
    compiled.source_name = file->source.name;
    compiled.compilation = &compilation;
    compiled.is_own = true;
    if (build->compiler.version < HAS_MODULES)
        compiled.runtime.source_map =
            map_by_byte(arena, &file->source, skim_at(contract.value, "evm.deployedBytecode"));
    bool added = loader_add_contract(build->loader, &compiled, error);
    map_free(&compilation.sources);
    return added;
}

// A file that holds no state of another's may import it only for its interface.
static void note_modules(const VyperBuild *build, Map *modules) {
    const char *text = (const char *)build->files.items[0]->source.text.data;
    if (!strstr(text, "\ninitializes:") && !strstr(text, "\nuses:") && !strstr(text, "\nexports:")) return;
    for (size_t i = 1; i < build->files.count; i++) map_add(modules, (uintptr_t)build->files.items[i]);
}

// A pragma may tell pre-releases apart.
static bool compile(VyperBuild *build, Error *error) {
    if (run(build, error)) return add_contract(build, error);
    const char *versions = vyper_pragma(build->arena, (const char *)build->files.items[0]->source.text.data);
    return strstr(error_message(error), "is not compatible with compiler version") &&
           vyper_find(build->arena, &build->compiler, versions, true, error) && run(build, error) &&
           (error_free(error), add_contract(build, error));
}

bool vyper_compile(Loader *loader, Strings paths, Error *error) {
    Arena *arena = &loader->scratch;
    VyperBuild *builds = ARENA_ARRAY(arena, VyperBuild, paths.count);
    SourceFile **files = ARENA_ARRAY(arena, SourceFile *, paths.count);
    Map modules = {0};
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < paths.count; i++)
        is_sound = (files[i] = add_file(loader, paths.items[i], true, error));
    for (size_t i = 0; is_sound && i < paths.count; i++) {
        const Source *source = &files[i]->source;
        builds[i] = (VyperBuild){loader, arena, .top = path_folder(arena, source->absolute_path)};
        is_sound = vyper_find(arena, &builds[i].compiler, vyper_pragma(arena, (const char *)source->text.data), false,
                              error) &&
                   gather(&builds[i], files[i], error);
        if (is_sound) note_modules(&builds[i], &modules);
    }
    for (size_t i = 0; i < paths.count; i++) {
        is_sound = is_sound && (map_find(&modules, (uintptr_t)files[i]) || compile(&builds[i], error));
        vector_free(&builds[i].files);
        vector_free(&builds[i].folders);
    }
    map_free(&modules);
    return is_sound;
}

bool load_vyper(Loader *loader, Error *error) {
    const char *target = loader->request->target;
    loader->project->root = path_folder(loader->arena, loader->project->path);
    return vyper_compile(loader, (Strings){&target, 1}, error);
}

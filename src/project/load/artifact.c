// A .json file that a build left: one contract's artifact, or all that one run of the compiler gave.
#include "base/file.h"
#include "project/load/artifact_sources.h"
#include "project/load/tree.h"

static const char *without_ending(Arena *arena, const char *path, const char *ending) {
    return arena_substring(arena, path, strlen(path) - (string_ends_with(path, ending) ? strlen(ending) : 0));
}

// Gathers what a contract's metadata says of the sources, and the compiler's version if that is not known yet.
static void note_metadata(Loader *loader, json_t *notes, const char **version, Skim contract) {
    json_t *metadata = artifact_read_metadata(notes, skim_at(contract, "metadata"));
    const char *stated = json_string_at(metadata, "compiler.version");
    if (!*version && stated) *version = arena_string(&loader->scratch, stated);
    json_decref(metadata);
}

// Standard-JSON output, with its input if that is known.
static bool add_standard(Loader *loader, Skim input, Skim output, const char *version, Error *error) {
    if (output_has_errors(output, error)) return FAIL_WITHIN(error, "the compiler failed");
    json_t *notes = skim_parse(skim_at(input, "sources"));
    if (!notes) notes = json_object();
    Skim contracts = skim_at(output, "contracts"), sources = skim_at(output, "sources");
    FOR_EACH_MEMBER (source, contracts)
        FOR_EACH_MEMBER (contract, source.value) note_metadata(loader, notes, &version, contract.value);
    FOR_EACH_MEMBER (source, sources) {
        const char *name = skim_string(&loader->scratch, source.key);
        if (name) artifact_add_source(loader, name, json_object_get(notes, name));
    }
    json_decref(notes);
    return loader_add_output(loader, output, version, error);
}

// Hardhat 3 keeps the output in a file of its own, beside the input.
// `wanted` is the name of the only source that matters, or null.
static bool add_build_info(Loader *loader, Skim info, const char *path, const char *wanted, Error *error) {
    Arena *scratch = &loader->scratch;
    const char *stem = without_ending(scratch, without_ending(scratch, path, ".json"), ".output");
    const char *input_path = arena_printf(scratch, "%s.json", stem);
    Skim input = info, output = info;
    if (!skim_at(info, "output").size &&
        !skim_read(scratch, &output, arena_printf(scratch, "%s.output.json", stem), error))
        return false;
    if (!skim_at(info, "input").size && file_exists(input_path) && !skim_read(scratch, &input, input_path, error))
        return false;
    bool added = add_standard(loader, skim_at(input, "input"), skim_at(output, "output"),
                              skim_string_at(scratch, input, "solcVersion"), error);
    if (wanted) artifact_forgive_unrelated(loader, skim_at(output, "output"), wanted);
    return added;
}

// The output of --combined-json, whose contracts are called "path:Name".
static bool add_combined(Loader *loader, Skim document, Error *error) {
    Arena *scratch = &loader->scratch;
    Compilation compilation = {.version = skim_string_at(scratch, document, "version")};
    Skim contracts = skim_at(document, "contracts"), list = skim_at(document, "sourceList");
    json_t *notes = json_object();
    FOR_EACH_MEMBER (contract, contracts) note_metadata(loader, notes, &compilation.version, contract.value);
    long index = 0;
    FOR_EACH_MEMBER (source, list) {
        const char *name = skim_string(scratch, source.value);
        compilation_add(&compilation, index++,
                        name ? artifact_add_source(loader, name, json_object_get(notes, name)) : NULL);
    }
    json_decref(notes);
    Skim sources = skim_at(document, "sources");
    FOR_EACH_MEMBER (source, sources) {
        const char *name = skim_string(scratch, source.key);
        if (name) loader_add_ast(loader, loader_find_source(loader, name), skim_at(source.value, "AST"));
    }

    bool added = true;
    FOR_EACH_MEMBER (contract, contracts) {
        const char *key = skim_string(scratch, contract.key), *colon = key ? strrchr(key, ':') : NULL;
        if (!added) break;
        if (!colon) continue;
        CompiledContract compiled = compiled_contract_of(contract.value);
        compiled.name = colon + 1;
        compiled.source_name = arena_substring(scratch, key, (size_t)(colon - key));
        compiled.compilation = &compilation;
        compiled.is_own = !source_name_is_dependency(compiled.source_name);
        added = loader_add_contract(loader, &compiled, error);
    }
    map_free(&compilation.sources);
    return added;
}

static bool is_combined(Arena *arena, Skim contracts) {
    SkimMember first = {0};
    const char *key = skim_next(&first, contracts) ? skim_string(arena, first.key) : NULL;
    return key && strchr(key, ':') && !string_ends_with(key, ".sol");
}

// Takes the names from the artifact, else from its metadata, else from its file's name.
static void name_contract(Arena *arena, CompiledContract *compiled, Skim artifact, const json_t *metadata,
                          const char *path) {
    void *target = json_object_iter(json_at(metadata, "settings.compilationTarget"));
    const char *name = skim_string_at(arena, artifact, "contractName");
    if (!name) name = json_string_value(json_object_iter_value(target));
    compiled->name = name ? arena_string(arena, name) : without_ending(arena, path_name(path), ".json");

    static const char *const keys[] = {"inputSourceName", "sourceName", "ast.absolutePath", "sourcePath"};
    const char *source_name = json_object_iter_key(target);
    for (size_t i = 0; !source_name && i < COUNT_OF(keys); i++) source_name = skim_string_at(arena, artifact, keys[i]);
    compiled->source_name = source_name ? arena_string(arena, source_name) : "";
}

// The index of the artifact's own source in its source maps, or -1.
static long own_index(Arena *arena, Skim artifact) {
    const char *span = skim_string_at(arena, artifact, "ast.src"), *last = span ? strrchr(span, ':') : NULL;
    return last ? strtol(last + 1, NULL, 10) : skim_index(skim_at(artifact, "id"));
}

static bool add_single(Loader *loader, Skim artifact, const char *path, Error *error) {
    Arena *scratch = &loader->scratch;
    Compilation compilation = {.version = skim_string_at(scratch, artifact, "compiler.version")};
    CompiledContract compiled = compiled_contract_of(artifact);
    compiled.compilation = &compilation;

    json_t *notes = json_object(), *metadata = artifact_read_metadata(notes, skim_at(artifact, "metadata"));
    name_contract(scratch, &compiled, artifact, metadata, path);
    if (!compilation.version) compilation.version = json_string_at(metadata, "compiler.version");
    const char *text = skim_string_at(scratch, artifact, "source"); // Truffle's
    if (text) json_object_set_new(notes, compiled.source_name, json_pack("{ss}", "content", text));
    artifact_add_sources(loader, notes);

    SourceFile *file = loader_find_source(loader, compiled.source_name);
    long index = own_index(scratch, artifact);
    const char *out = path_folder(scratch, path_folder(scratch, path));
    if (!file || !artifact_find_forge_build(loader, &compilation, out, file, index))
        compilation_add(&compilation, index, file);
    loader_add_ast(loader, file, skim_at(artifact, "ast"));
    bool added = loader_add_contract(loader, &compiled, error);
    map_free(&compilation.sources);
    json_decref(metadata);
    json_decref(notes);
    return added;
}

static bool is_resolved(const Loader *loader, const LibraryLink *link) {
    FOR_EACH (draft, &loader->drafts)
        if (link_names(link, (*draft)->contract.source_name, (*draft)->contract.name)) return true;
    return false;
}

// Where the build that left an artifact at `path` leaves a library's. Null if it is not there.
static const char *find_library_artifact(Arena *arena, const LibraryLink *link, const char *path) {
    const char *folder = path_folder(arena, path);
    if (!link->name) { // Truffle keeps all in one folder
        Strings names = file_list(arena, folder);
        FOR_EACH (name, &names)
            if (link_names(link, "", without_ending(arena, *name, ".json"))) return path_join(arena, folder, *name);
        return NULL;
    }
    // Hardhat names a folder after the source's whole path, and Foundry after as much of its end as sets it apart.
    for (; !string_equal(folder, "/"); folder = path_folder(arena, folder))
        for (const char *end = link->source_name; end; end = strchr(end + 1, '/')) {
            const char *found = arena_printf(arena, "%s/%s/%s.json", folder, end + (*end == '/'), link->name);
            if (file_exists(found)) return found;
        }
    return NULL;
}

// A library that is not found is left for the linker to report.
static bool add_libraries(Loader *loader, const char *path, Error *error) {
    Map tried = {0};
    bool added = true;
    for (size_t i = 0; i < loader->drafts.count; i++)
        FOR_EACH (link, &loader->drafts.items[i]->links) {
            if (!added || is_resolved(loader, link)) continue;
            const char *found = find_library_artifact(&loader->scratch, link, path);
            if (!found || !map_add(&tried, hash_string(found))) continue;
            Skim artifact;
            added = skim_read(&loader->scratch, &artifact, found, error) && add_single(loader, artifact, found, error);
        }
    map_free(&tried);
    return added;
}

// The build info that a Hardhat artifact came from, which alone has its source maps. Null if it is not there.
static const char *find_build_info(Arena *arena, Skim artifact, const char *path) {
    const char *folder = path_folder(arena, path), *id = skim_string_at(arena, artifact, "buildInfoId");
    for (const char *above = folder; id && !string_equal(above, "/"); above = path_folder(arena, above)) {
        const char *found = arena_printf(arena, "%s/build-info/%s.output.json", above, id);
        if (file_exists(found)) return found;
    }
    Error absent = {0};
    Skim debug = {0};
    bool read =
        skim_read(arena, &debug, arena_printf(arena, "%s.dbg.json", without_ending(arena, path, ".json")), &absent);
    error_free(&absent);
    const char *relative = read ? skim_string_at(arena, debug, "buildInfo") : NULL;
    return relative && file_exists(path_join(arena, folder, relative)) ? path_join(arena, folder, relative) : NULL;
}

static bool add_from_build_info(Loader *loader, Skim artifact, const char *path, const char *info_path, Error *error) {
    Skim info;
    CompiledContract wanted = {0};
    name_contract(&loader->scratch, &wanted, artifact, NULL, path);
    if (!skim_read(&loader->scratch, &info, info_path, error) ||
        !add_build_info(loader, info, info_path, wanted.source_name, error))
        return false;
    FOR_EACH (draft, &loader->drafts) {
        const Contract *contract = &(*draft)->contract;
        if (string_equal(contract->name, wanted.name) && string_equal(contract->source_name, wanted.source_name))
            loader->chosen = *draft;
    }
    return loader->chosen || FAIL(error, "%s does not hold %s: build the project again", info_path, wanted.name);
}

static bool add_contract_artifact(Loader *loader, Skim artifact, const char *path, Error *error) {
    const char *info_path = find_build_info(&loader->scratch, artifact, path);
    if (info_path) return add_from_build_info(loader, artifact, path, info_path, error);
    if (!add_single(loader, artifact, path, error)) return false;
    loader->chosen = loader->drafts.items[0];
    return add_libraries(loader, path, error);
}

static bool add_document(Loader *loader, Skim document, const char *path, Error *error) {
    if (skim_is_array(document))
        return FAIL(error, "this is an ABI without code: give the creation code as the target, and this with --abi");
    if (compiled_contract_of(document).creation.object.size)
        return add_contract_artifact(loader, document, path, error);
    if (skim_at(document, "output.contracts").size || skim_at(document, "input.sources").size)
        return add_build_info(loader, document, path, NULL, error);
    Skim contracts = skim_at(document, "contracts");
    if (is_combined(&loader->scratch, contracts)) return add_combined(loader, document, error);
    if (contracts.size || skim_at(document, "errors").size)
        return add_standard(loader, (Skim){0}, document, NULL, error);
    return FAIL(error, "there is no compiled code here: expected an artifact of Foundry, Hardhat or Truffle, or the "
                       "JSON output of solc");
}

bool load_artifact(Loader *loader, Error *error) {
    const char *target = loader->request->target, *path = path_absolute(&loader->scratch, target);
    loader->project->root = path_folder(loader->arena, path);
    Skim document;
    if (!skim_read(&loader->scratch, &document, target, error)) return false;
    if (!add_document(loader, document, path, error)) return FAIL_WITHIN(error, "%s", target);
    if (!artifact_check_current(loader, error)) return false;
    FOR_EACH (draft, &loader->drafts)
        if ((*draft)->contract.creation.size) return true;
    return FAIL(
        error,
        "%s holds no creation code: its contracts are abstract or interfaces, or the compiler was not asked for it",
        target);
}

// A build leaves other JSON files beside its artifacts, so one that is no artifact is passed over.
bool load_artifact_folder(Loader *loader, Error *error) {
    Strings paths = files_under(&loader->scratch, loader->folder, ".json", (Strings){0});
    FOR_EACH (path, &paths) {
        size_t count = loader->drafts.count;
        Error unfit = {0};
        Skim document;
        if (!skim_read(&loader->scratch, &document, *path, &unfit) || !add_document(loader, document, *path, &unfit))
            for (; loader->drafts.count > count; loader->drafts.count--)
                vector_free(&(*vector_last(&loader->drafts))->links);
        error_free(&unfit);
    }
    loader->chosen = NULL;
    return loader->drafts.count || FAIL(error, "%s holds no project, .sol file or artifact", loader->request->target);
}

// A folder of sources without a build tool: compiles them together, as far as their pragmas allow.
#include "base/file.h"
#include "base/log.h"
#include "project/load/enclosing.h"
#include "project/load/tree.h"
#include "project/solidity/imports.h"
#include "project/solidity/solidity.h"
#include "project/vyper/vyper.h"

// Files that one run of the compiler takes, with all that they import.
typedef VECTOR(SourceFile *) Batch;

typedef struct Planner {
    Loader *loader;
    const Imports *imports;
    Map compiled, imported; // files
    Map first_edges;        // by importer: an index
    Map places;             // by file: its index in the batch, if it is still there
} Planner;

static void index_edges(Planner *planner) {
    for (size_t i = planner->imports->edges.count; i--;) {
        const ImportEdge *edge = &planner->imports->edges.items[i];
        map_at(&planner->first_edges, (uintptr_t)edge->importer)->number = i;
        map_add(&planner->imported, (uintptr_t)edge->imported);
    }
}

static void add_with_imports(Planner *planner, Batch *batch, SourceFile *file) {
    MapValue *place = map_at(&planner->places, (uintptr_t)file);
    if (place->number < batch->count && batch->items[place->number] == file) return;
    place->number = batch->count;
    vector_push(batch, file);
    const MapValue *first = map_find(&planner->first_edges, (uintptr_t)file);
    if (!first) return;
    const ImportEdge *edges = planner->imports->edges.items;
    for (size_t i = first->number; i < planner->imports->edges.count && edges[i].importer == file; i++)
        add_with_imports(planner, batch, edges[i].imported);
}

static SourceFiles files_of(const Batch *batch) {
    return (SourceFiles){batch->items, batch->count};
}

static bool is_due(const Planner *planner, const SourceFile *file) {
    return !map_find(&planner->compiled, (uintptr_t)file);
}

static bool compile(Planner *planner, const Batch *batch, Error *error) {
    if (!solidity_compile(planner->loader, files_of(batch), planner->imports->remappings, error)) return false;
    FOR_EACH (file, batch) map_add(&planner->compiled, (uintptr_t)*file);
    return true;
}

// True if the pragmas of the files from this index on agree with each other and with those of the witnesses. The
// files that bring a new pragma then become witnesses too, so that there are only as many as distinct pragmas.
static bool admit(Batch *witnesses, const Batch *batch, size_t from) {
    size_t before = witnesses->count;
    Map seen = {0};
    FOR_EACH (file, witnesses)
        FOR_EACH (range, &(*file)->outline.ranges) map_add(&seen, hash_string(*range));
    for (size_t i = from; i < batch->count; i++)
        FOR_EACH (range, &batch->items[i]->outline.ranges)
            if (map_add(&seen, hash_string(*range))) vector_push(witnesses, batch->items[i]);
    map_free(&seen);
    if (witnesses->count == before || solidity_pragmas_agree(files_of(witnesses))) return true;
    witnesses->count = before;
    return false;
}

// Compiles the file, and with it those of the others that can share its compiler.
static bool compile_with_others(Planner *planner, SourceFile *file, const Batch *others, Error *error) {
    Batch batch = {0}, witnesses = {0};
    add_with_imports(planner, &batch, file);
    size_t needed = batch.count;
    bool agrees = admit(&witnesses, &batch, 0);
    FOR_EACH (other, others) {
        size_t before = batch.count;
        if (agrees && is_due(planner, *other)) add_with_imports(planner, &batch, *other);
        if (!admit(&witnesses, &batch, before)) batch.count = before;
    }
    vector_free(&witnesses);
    // Loose pragmas may agree where the code does not.
    Error together = {0};
    bool compiled = batch.count > needed && compile(planner, &batch, &together);
    error_free(&together);
    batch.count = needed;
    compiled = compiled || compile(planner, &batch, error);
    vector_free(&batch);
    return compiled;
}

// Other people's code and what builds leave lie in folders below these. In a part of a project, such as its `src`, the
// names mean nothing.
static void find_sources(Loader *loader, Strings *solidity, Strings *vyper) {
    static const char *const names[] = {"lib", "dependencies", "out", "cache", "artifacts"};
    Arena *arena = &loader->scratch;
    const char *target = loader->request->target,
               *project = enclosing_project(arena, path_join(arena, loader->folder, "x"));
    bool is_part =
        project && !source_name_is_dependency(path_join(arena, path_relative(arena, project, loader->folder), ""));
    VECTOR(const char *) skipped = {0};
    for (size_t i = 0; !is_part && i < COUNT_OF(names); i++) {
        const char *folder = path_join(arena, target, names[i]);
        Strings children = file_list(arena, folder);
        size_t before = skipped.count;
        FOR_EACH (child, &children)
            if (file_is_folder(path_join(arena, folder, *child)))
                vector_push(&skipped, path_join(arena, folder, *child));
        if (skipped.count > before && source_name_is_dependency(path_join(arena, names[i], "")))
            log_progress("The folders in %s are taken for dependencies. To test one, give it as the target.", folder);
    }
    *solidity = files_under(arena, target, ".sol", (Strings){skipped.items, skipped.count});
    *vyper = files_under(arena, target, ".vy", (Strings){skipped.items, skipped.count});
    vector_free(&skipped);
}

static bool compile_solidity(Loader *loader, Strings paths, Error *error) {
    Imports imports;
    Planner planner = {.loader = loader, .imports = &imports};
    bool loaded = imports_gather(loader, &imports, loader->folder, paths, error);
    index_edges(&planner);
    Batch tops = {0};
    FOR_EACH (file, &loader->files)
        if (!map_find(&planner.imported, (uintptr_t)*file)) vector_push(&tops, *file);
    // The rest is due only where files import each other in a circle.
    for (size_t i = 0; loaded && i < tops.count + loader->files.count; i++) {
        SourceFile *file = i < tops.count ? tops.items[i] : loader->files.items[i - tops.count];
        if (is_due(&planner, file)) loaded = compile_with_others(&planner, file, &tops, error);
    }
    Map given = {0};
    for (size_t i = 0; i < imports.given; i++) map_add(&given, (uintptr_t)&loader->files.items[i]->source);
    FOR_EACH (draft, &loader->drafts)
        (*draft)->is_own &= map_find(&given, (uintptr_t)(*draft)->contract.source) != NULL;
    map_free(&given);
    vector_free(&tops);
    map_free(&planner.compiled);
    map_free(&planner.imported);
    map_free(&planner.first_edges);
    map_free(&planner.places);
    imports_free(&imports);
    return loaded;
}

bool load_plain_folder(Loader *loader, Error *error) {
    Strings solidity, vyper;
    find_sources(loader, &solidity, &vyper);
    const char *const *only = &loader->request->options.file;
    if (*only && file_exists(*only)) {
        solidity = (Strings){only, 1};
        vyper.count = 0;
    }
    if (!solidity.count && !vyper.count)
        return loader->request->addresses.count
                   ? load_artifact_folder(loader, error)
                   : FAIL(error, "%s has no foundry.toml, Hardhat configuration or .sol file, and no .vy file",
                          loader->request->target);
    if (solidity.count && !compile_solidity(loader, solidity, error)) return false;
    loader->project->root = arena_string(loader->arena, loader->folder);
    return vyper_compile(loader, vyper, error);
}

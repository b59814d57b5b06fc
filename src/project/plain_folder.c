// A folder of sources without a build tool: compiles them together, as far as their pragmas allow.
#include "base/file.h"
#include "project/imports.h"
#include "project/solidity.h"
#include "project/tree.h"

// Files that one run of the compiler takes, with all that they import.
typedef VECTOR(SourceFile *) Batch;

typedef struct Planner {
    Loader *loader;
    const Imports *imports;
    Map compiled; // files
} Planner;

static void add_with_imports(const Planner *planner, Batch *batch, SourceFile *file) {
    FOR_EACH (member, batch)
        if (*member == file) return;
    vector_push(batch, file);
    FOR_EACH (edge, &planner->imports->edges)
        if (edge->importer == file) add_with_imports(planner, batch, edge->imported);
}

static SourceFiles files_of(const Batch *batch) {
    return (SourceFiles){batch->items, batch->count};
}

static bool is_imported(const Planner *planner, const SourceFile *file) {
    FOR_EACH (edge, &planner->imports->edges)
        if (edge->imported == file) return true;
    return false;
}

static bool is_due(const Planner *planner, const SourceFile *file) {
    return !map_find(&planner->compiled, (uintptr_t)file);
}

static bool compile(Planner *planner, const Batch *batch, Error *error) {
    if (!solidity_compile(planner->loader, files_of(batch), planner->imports->remappings, error)) return false;
    FOR_EACH (file, batch) map_add(&planner->compiled, (uintptr_t)*file);
    return true;
}

// Compiles the file, and with it those of the others that can share its compiler.
static bool compile_with_others(Planner *planner, SourceFile *file, const Batch *others, Error *error) {
    Batch batch = {0};
    add_with_imports(planner, &batch, file);
    size_t needed = batch.count;
    FOR_EACH (other, others) {
        size_t before = batch.count;
        if (is_due(planner, *other)) add_with_imports(planner, &batch, *other);
        if (batch.count > before && !solidity_pragmas_agree(files_of(&batch))) batch.count = before;
    }
    // Loose pragmas may agree where the code does not.
    Error together = {0};
    bool compiled = batch.count > needed && compile(planner, &batch, &together);
    error_free(&together);
    batch.count = needed;
    compiled = compiled || compile(planner, &batch, error);
    vector_free(&batch);
    return compiled;
}

bool load_plain_folder(Loader *loader, Error *error) {
    static const char *const skipped[] = {"lib", "dependencies", "out", "cache", "artifacts"};
    Strings paths =
        files_under(&loader->scratch, loader->request->target, ".sol", (Strings){skipped, COUNT_OF(skipped)});
    if (!paths.count && loader->request->addresses.count) return load_artifact_folder(loader, error);
    if (!paths.count)
        return FAIL(error, "%s has no foundry.toml, Hardhat configuration or .sol file", loader->request->target);
    Imports imports;
    Planner planner = {.loader = loader, .imports = &imports};
    bool loaded = imports_gather(loader, &imports, loader->folder, paths, error);
    Batch tops = {0};
    FOR_EACH (file, &loader->files)
        if (!is_imported(&planner, *file)) vector_push(&tops, *file);
    // The rest is due only where files import each other in a circle.
    for (size_t i = 0; loaded && i < tops.count + loader->files.count; i++) {
        SourceFile *file = i < tops.count ? tops.items[i] : loader->files.items[i - tops.count];
        if (is_due(&planner, file)) loaded = compile_with_others(&planner, file, &tops, error);
    }
    const char *inside = path_join(&loader->scratch, loader->folder, "");
    FOR_EACH (draft, &loader->drafts) {
        const Source *source = (*draft)->contract.source;
        (*draft)->is_own &= source && string_starts_with(source->absolute_path, inside);
    }
    loader->project->root = arena_string(loader->arena, loader->folder);
    vector_free(&tops);
    map_free(&planner.compiled);
    imports_free(&imports);
    return loaded;
}

// Finds the contracts that others inherit. It goes by the sources' outlines, since ASTs are not always there, and
// their ids do not hold from one compilation to the next.
#include "base/file.h"
#include "project/loader.h"
#include "project/remappings.h"

// How surely a name used in a file means a contract of that name.
typedef enum Nearness { ELSEWHERE, IN_NAMESAKE_OF_IMPORT, IN_IMPORT, IN_FILE } Nearness;

static Nearness nearness(Arena *arena, const SourceFile *file, const Contract *contract) {
    if (contract->source == &file->source) return IN_FILE;
    Nearness best = ELSEWHERE;
    FOR_EACH (import, &file->outline.imports) {
        if (!string_equal(path_name(import->path), path_name(contract->source_name))) continue;
        if (string_equal(import_unit_name(arena, file->source.name, import->path), contract->source_name))
            return IN_IMPORT;
        if (!import_is_relative(import->path)) best = IN_NAMESAKE_OF_IMPORT;
    }
    return best;
}

// The contracts of one name, in the loader's order.
typedef struct Namesakes {
    Contract *contract;
    const struct Namesakes *next;
} Namesakes;

static void mark_base(Loader *loader, const Map *by_name, const SourceFile *file, const Declaration *heir,
                      const char *name) {
    Contract *base = NULL;
    Nearness best = ELSEWHERE;
    const MapValue *first = map_find(by_name, hash_string(name));
    for (const Namesakes *namesakes = first ? first->pointer : NULL; namesakes; namesakes = namesakes->next) {
        Contract *contract = namesakes->contract;
        if (contract->source == &file->source && string_equal(name, heir->name)) continue;
        Nearness near = nearness(&loader->scratch, file, contract);
        if (base && near <= best) continue;
        base = contract;
        best = near;
    }
    if (base) base->is_inherited = true;
}

void loader_mark_inherited(Loader *loader) {
    Map by_name = {0};
    Namesakes *all = ARENA_ARRAY(&loader->scratch, Namesakes, loader->drafts.count);
    for (size_t i = loader->drafts.count; i--;) {
        Contract *contract = &loader->drafts.items[i]->contract;
        MapValue *first = map_at(&by_name, hash_string(contract->name));
        all[i] = (Namesakes){contract, first->pointer};
        first->pointer = &all[i];
    }
    FOR_EACH (file, &loader->files) {
        // The project around a file does not take its contracts away from it.
        if (loader->folder && loader->only_file && *file != loader->only_file) continue;
        FOR_EACH (heir, &(*file)->outline.declarations)
            FOR_EACH (name, &heir->bases) mark_base(loader, &by_name, *file, heir, *name);
    }
    map_free(&by_name);
}

// Finds the contracts that each inherits. It goes by the sources' outlines, since ASTs are not always there, and
// their ids do not hold from one compilation to the next.
#include "base/file.h"
#include "project/load/loader.h"
#include "project/solidity/remappings.h"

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

// The contract that a name in the heir's list of bases stands for, or null. It is never one that inherits the heir,
// so a walk up the parents ends.
static Contract *base_called(Loader *loader, const Map *by_name, const Contract *heir, const char *name) {
    const SourceFile *file = loader_find_source(loader, heir->source->name);
    Contract *base = NULL;
    Nearness best = ELSEWHERE;
    const MapValue *first = map_find(by_name, hash_string(name));
    for (const Namesakes *namesakes = first ? first->pointer : NULL; namesakes; namesakes = namesakes->next) {
        Contract *contract = namesakes->contract;
        if (contract->source == heir->source && string_equal(name, heir->name)) continue;
        Nearness near = nearness(&loader->scratch, file, contract);
        if ((base && near <= best) || contract_inherits(contract, heir)) continue;
        base = contract;
        best = near;
    }
    return base;
}

static void find_parents(Loader *loader, const Map *by_name, Contract *heir) {
    const SourceFile *file = heir->source ? loader_find_source(loader, heir->source->name) : NULL;
    const Declaration *declaration = file ? loader_find_declaration(loader, file, heir->name) : NULL;
    if (!declaration) return;
    const Contract **parents = ARENA_ARRAY(loader->arena, const Contract *, declaration->bases.count);
    size_t count = 0;
    FOR_EACH (name, &declaration->bases)
        if ((parents[count] = base_called(loader, by_name, heir, *name))) count++;
    heir->parents = (Contracts){parents, count};
}

// A test's helper is not deployed with the project, so it takes the place of none of it.
static void replace_ancestors(const Contract *heir) {
    VECTOR(const Contract *) pending = {0};
    vector_push(&pending, heir);
    while (pending.count) {
        const Contract *child = pending.items[--pending.count];
        FOR_EACH (parent, &child->parents) {
            if ((*parent)->heir || (heir->is_test_code && !(*parent)->is_test_code)) continue;
            ((Contract *)*parent)->heir = heir;
            vector_push(&pending, *parent);
        }
    }
    vector_free(&pending);
}

void loader_find_bases(Loader *loader) {
    Map by_name = {0};
    Namesakes *all = ARENA_ARRAY(&loader->scratch, Namesakes, loader->drafts.count);
    for (size_t i = loader->drafts.count; i--;) {
        Contract *contract = &loader->drafts.items[i]->contract;
        MapValue *first = map_at(&by_name, hash_string(contract->name));
        all[i] = (Namesakes){contract, first->pointer};
        first->pointer = &all[i];
    }
    FOR_EACH (draft, &loader->drafts) find_parents(loader, &by_name, &(*draft)->contract);
    for (int is_test_code = 0; is_test_code < 2; is_test_code++)
        FOR_EACH (draft, &loader->drafts) {
            const Contract *heir = &(*draft)->contract;
            if ((*draft)->is_own && heir->kind == CONTRACT_CONCRETE && heir->is_test_code == is_test_code &&
                !contract_is_written_test(heir))
                replace_ancestors(heir);
        }
    map_free(&by_name);
}

// An ABI gives an enum as a uint8, and only the sources say how many of those values are valid.
#include "project/load/loader.h"

#define PREFIX "enum "

// The enums of one name.
typedef struct EnumNamesakes {
    const Source *source;
    unsigned members;
    const struct EnumNamesakes *next;
} EnumNamesakes;

static bool is_built_from(const Contract *contract, const Source *source) {
    Spans spans = source_map_spans(contract->runtime_map);
    FOR_EACH (span, &spans)
        if (span->source == source) return true;
    return false;
}

static bool imports(const Loader *loader, const Contract *contract, const Source *source) {
    const SourceFile *file = contract->source ? loader_find_source(loader, contract->source->name) : NULL;
    if (!file) return false;
    FOR_EACH (import, &file->outline.imports)
        if (string_ends_with(source->name, import->path + strspn(import->path, "./"))) return true;
    return false;
}

// Of namesakes that disagree, the nearest to the contract holds, and then the largest.
static unsigned members_of(const Loader *loader, const EnumNamesakes *first, const Contract *contract) {
    unsigned best = 0, members = 0;
    for (const EnumNamesakes *one = first; one; one = one->next) {
        unsigned nearness = !first->next || one->source == contract->source
                                ? 2
                                : imports(loader, contract, one->source) || is_built_from(contract, one->source);
        if (nearness < best || (nearness == best && one->members < members)) continue;
        best = nearness;
        members = one->members;
    }
    return members;
}

// An array's element has no name of its own, so it is handed the array's.
static void bound(const Loader *loader, const Map *enums, const Contract *contract, const AbiType *type,
                  const char *name) {
    if (type->kind == ABI_TUPLE) {
        FOR_EACH (field, type) bound(loader, enums, contract, field, field->internal_type);
    } else if (type->kind >= ABI_FIXED_ARRAY) {
        bound(loader, enums, contract, type->items, name);
    } else if (type->kind == ABI_UINT && string_starts_with(name, PREFIX)) {
        name += strlen(PREFIX);
        const MapValue *found = map_find(enums, hash_bytes(name, strcspn(name, "[")));
        if (found) ((AbiType *)type)->members = members_of(loader, found->pointer, contract);
    }
}

void loader_bound_enums(Loader *loader) {
    Map enums = {0};
    FOR_EACH (file, &loader->files) {
        FOR_EACH (one, &(*file)->enums) {
            MapValue *first = map_at(&enums, hash_bytes(one->name, strlen(one->name)));
            first->pointer =
                arena_copy(&loader->scratch, &(EnumNamesakes){&(*file)->source, one->members, first->pointer},
                           sizeof(EnumNamesakes));
        }
    }
    FOR_EACH (draft, &loader->drafts) {
        const Contract *contract = &(*draft)->contract;
        bound(loader, &enums, contract, contract->abi.constructor.inputs, "");
        FOR_EACH (function, &contract->abi.functions) bound(loader, &enums, contract, function->inputs, "");
    }
    map_free(&enums);
}

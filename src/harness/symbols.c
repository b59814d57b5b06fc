#include "harness/symbols.h"

#include "base/file.h"
#include "project/solidity/lexer.h"
#include "project/solidity/outline.h"
#include "project/solidity/remappings.h"
#include "project/solidity/spelling.h"

static size_t common_start(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length]) length++;
    return length;
}

static size_t common_end(const char *a, const char *b) {
    size_t length = 0, a_length = strlen(a), b_length = strlen(b);
    while (length < MIN(a_length, b_length) && a[a_length - 1 - length] == b[b_length - 1 - length]) length++;
    return length;
}

// A remapping changes only how a path starts. Of two copies of a library, the importer's own is the nearer.
static const Source *resolve(Arena *arena, const Project *project, const Source *importer, const char *import) {
    const char *unit = import_unit_name(arena, importer->name, import);
    const Source *best = NULL;
    size_t best_fit = 0;
    FOR_EACH (source, &project->sources) {
        const char *name = (*source)->name;
        if (string_equal(name, unit)) return *source;
        if (!string_equal(path_name(name), path_name(unit))) continue;
        size_t fit = (common_end(name, unit) << 24) + (common_start(name, importer->name) << 12) - strlen(name);
        if (fit > best_fit) best = *source;
        best_fit = MAX(fit, best_fit);
    }
    return best;
}

Sources sources_imported_by(Arena *arena, const Project *project, Contracts contracts) {
    const Source **items = ARENA_ARRAY(arena, const Source *, project->sources.count);
    Sources sources = {items, 0};
    Map seen = {0};
    FOR_EACH (contract, &contracts)
        if ((*contract)->source && map_add(&seen, (uintptr_t)(*contract)->source))
            items[sources.count++] = (*contract)->source;
    for (size_t i = 0; i < sources.count; i++) {
        Outline outline = outline_read(arena, (const char *)items[i]->text.data);
        FOR_EACH (import, &outline.imports) {
            const Source *imported = resolve(arena, project, items[i], import->path);
            if (imported && map_add(&seen, (uintptr_t)imported)) items[sources.count++] = imported;
        }
    }
    map_free(&seen);
    return sources;
}

static bool claim(Symbols *symbols, Token name, const Source *source) {
    if (!spelling_can_import(source->name) || !spelling_can_import(source->absolute_path)) return false;
    MapValue *owner = map_at(&symbols->by_name, hash_bytes(name.start, name.length));
    if (!owner->pointer) owner->pointer = (void *)source;
    return owner->pointer == source;
}

bool symbols_add(Symbols *symbols, const char *name, const Source *source) {
    return claim(symbols, token_of(name), source);
}

void symbols_add_all(Symbols *symbols, Sources sources) {
    FOR_EACH (source, &sources) {
        int depth = 0;
        for (Token token = {(const char *)(*source)->text.data, 0}; (token = token_after(token)).length;) {
            depth += token_nesting(token);
            if (!depth &&
                token_is_among(token, " constant contract enum error function interface library struct type ") &&
                is_in_identifier(*token_after(token).start))
                claim(symbols, token_after(token), *source);
        }
    }
}

const Source *symbols_find(const Symbols *symbols, Bytes name) {
    const MapValue *owner = map_find(&symbols->by_name, hash_bytes(name.data, name.size));
    return owner ? owner->pointer : NULL;
}

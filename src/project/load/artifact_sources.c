#include "project/load/artifact_sources.h"

#include "base/file.h"
#include "evm/keccak.h"

json_t *artifact_read_metadata(json_t *notes, Skim metadata) {
    json_t *tree = skim_parse_embedded(metadata);
    json_object_update_missing(notes, json_at(tree, "sources"));
    return tree;
}

// Truffle and Hardhat 3 put a word before the names of the project's own files.
static const char *without_scheme(const char *name) {
    static const char *const schemes[] = {"project:/", "project/"};
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (string_starts_with(name, schemes[i])) return name + strlen(schemes[i]);
    return name;
}

// Builds keep a source's artifacts in a folder of the source's name.
static bool is_file(const char *path) {
    return file_exists(path) && !file_is_folder(path);
}

// Looks from the target's folder upward. A file found there shows where the project's root is.
static void locate(Loader *loader, Source *source) {
    Arena *scratch = &loader->scratch;
    const char *folder = path_folder(scratch, path_absolute(scratch, loader->request->target));
    for (;; folder = path_folder(scratch, folder)) {
        if (is_file(source->absolute_path = path_join(scratch, folder, source->path))) {
            if (!source->is_dependency && source->path[0] != '/')
                loader->project->root = arena_string(loader->arena, folder);
            return;
        }
        if (is_file(source->absolute_path = arena_printf(scratch, "%s/node_modules/%s", folder, source->path))) {
            source->is_dependency = true;
            return;
        }
        if (string_equal(folder, "/")) break;
    }
    source->absolute_path = path_join(scratch, loader->project->root, source->path);
}

static bool has_hash(Bytes text, const char *hash) {
    return !hash || string_equal(word_hex(keccak(text), 64).text, hash);
}

static Bytes without_mark(Bytes text) {
    return bytes_after(text,
                       string_starts_with((const char *)text.data, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

// Gives the source the text that was compiled, if the note or the file has that.
static bool read_text(Loader *loader, Source *source, const json_t *note) {
    Arena *arena = &loader->scratch;
    const char *content = json_string_at(note, "content"), *hash = json_string_at(note, "keccak256");
    Error absent = {0};
    bool has_file = file_read_within(arena, &source->text, source->absolute_path, TEXT_SIZE_LIMIT, &absent);
    error_free(&absent);
    bool is_same = has_file;
    if (has_file && content) {
        is_same = bytes_equal(text_as_forge_reads(arena, without_mark(source->text)),
                              text_as_forge_reads(arena, without_mark(bytes_of_string(content))));
    } else if (has_file && !has_hash(source->text, hash)) {
        source->text = text_as_forge_reads(arena, source->text);
        is_same = has_hash(source->text, hash);
    }
    if (has_file && !is_same)
        vector_push(&loader->changed,
                    (Source){.name = arena_string(arena, source->name), .absolute_path = source->absolute_path});
    if (content) source->text = bytes_of_string(content);
    return content || is_same;
}

SourceFile *artifact_add_source(Loader *loader, const char *name, const json_t *note) {
    SourceFile *known = loader_find_source(loader, name);
    if (known) return known;
    Error excess = {0}; // which the next contract reports
    bool has_room = loader_check_limits(loader, &excess);
    error_free(&excess);
    if (!has_room) return NULL;
    map_add(&loader->files_by_name, hash_string(name));
    Source source = {.name = name, .path = without_scheme(name), .is_dependency = source_name_is_dependency(name)};
    locate(loader, &source);
    return read_text(loader, &source, note) ? loader_add_source(loader, source) : NULL;
}

void artifact_add_sources(Loader *loader, json_t *notes) {
    const char *name;
    const json_t *note;
    json_object_foreach(notes, name, note) {
        artifact_add_source(loader, name, note);
    }
}

static void add_imported(Arena *arena, Map *names, Skim sources, const char *name) {
    if (!map_add(names, hash_string(name))) return;
    FOR_EACH_MEMBER (source, sources) {
        const char *key = skim_string(arena, source.key);
        Skim nodes = key && string_equal(key, name) ? skim_at(source.value, "ast.nodes") : (Skim){0};
        FOR_EACH_MEMBER (node, nodes) {
            const char *imported = skim_string_at(arena, node.value, "absolutePath");
            if (imported) add_imported(arena, names, sources, imported);
        }
    }
}

void artifact_forgive_unrelated(Loader *loader, Skim output, const char *source_name) {
    if (!loader->changed.count) return;
    Map related = {0};
    add_imported(&loader->scratch, &related, skim_at(output, "sources"), source_name);
    size_t count = 0;
    FOR_EACH (source, &loader->changed)
        if (map_find(&related, hash_string(source->name))) loader->changed.items[count++] = *source;
    loader->changed.count = count;
    map_free(&related);
}

bool artifact_check_current(const Loader *loader, Error *error) {
    if (!loader->changed.count || loader->request->addresses.count) return true;
    return FAIL(error,
                "%s has changed since %s was built: build it again, or to test the old code, copy the artifact out of "
                "the project",
                loader->changed.items->absolute_path, loader->request->target);
}

// Equal for compilations that number the loader's sources alike.
static uint64_t numbering(const Compilation *compilation) {
    uint64_t sum = 0;
    for (size_t i = 0; i < compilation->sources.capacity; i++) {
        const MapEntry *entry = &compilation->sources.entries[i];
        if (entry->used) sum += hash_mix(entry->key, (uintptr_t)entry->value.pointer);
    }
    return sum;
}

bool artifact_find_forge_build(Loader *loader, Compilation *compilation, const char *out, const SourceFile *file,
                               long index) {
    const char *folder = path_join(&loader->scratch, out, "build-info");
    Strings names = file_list(&loader->scratch, folder);
    bool agree = true;
    FOR_EACH (name, &names) {
        Arena arena = {0};
        Error unreadable = {0};
        Compilation candidate = {.version = compilation->version};
        Skim info;
        if (skim_read(&arena, &info, path_join(&arena, folder, *name), &unreadable))
            compilation_add_forge_sources(&candidate, loader, info);
        const MapValue *own = map_find(&candidate.sources, (uint64_t)index);
        if (own && own->pointer == &file->source && candidate.sources.count == loader->files.count) {
            agree &= !compilation->sources.count || numbering(compilation) == numbering(&candidate);
            map_free(&compilation->sources);
            *compilation = candidate;
        } else {
            map_free(&candidate.sources);
        }
        error_free(&unreadable);
        arena_free(&arena);
    }
    if (!agree) map_clear(&compilation->sources);
    return compilation->sources.count;
}

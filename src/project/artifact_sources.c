#include "project/artifact_sources.h"

#include "base/file.h"
#include "base/log.h"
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

static bool read_unchanged(Arena *arena, Source *source, const char *hash) {
    Error absent = {0};
    bool read = file_read_within(arena, &source->text, source->absolute_path, TEXT_SIZE_LIMIT, &absent);
    error_free(&absent);
    if (!read || has_hash(source->text, hash)) return read;
    source->text = text_as_forge_reads(arena, source->text);
    if (has_hash(source->text, hash)) return true;
    log_warning("%s has changed since the artifact was built, so its lines are not shown", source->absolute_path);
    return false;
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
    const char *content = json_string_at(note, "content");
    if (content) source.text = bytes_of_string(content);
    bool has_text = content || read_unchanged(&loader->scratch, &source, json_string_at(note, "keccak256"));
    return has_text ? loader_add_source(loader, source) : NULL;
}

void artifact_add_sources(Loader *loader, json_t *notes) {
    const char *name;
    const json_t *note;
    json_object_foreach(notes, name, note) {
        artifact_add_source(loader, name, note);
    }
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

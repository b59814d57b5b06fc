#include "project/solidity/imports.h"

#include "base/file.h"
#include "project/solidity/remappings.h"

typedef struct Gathering {
    Loader *loader;
    Remappings remappings;
    Imports *imports;
    Map files;           // by the hash of the absolute path
    bool has_given;      // all the files that were given are added; the rest are imports
    const char *package; // the library that the target lies in, as a name's start; "" if it lies in none
} Gathering;

// "lib/token/" for "lib/token/src": someone who tests a package means that one's sources, and no other's.
static const char *package_of(Arena *arena, const char *folder_name) {
    const char *name = path_join(arena, folder_name, ""), *end = name;
    for (const char *at = name; *at; at = strchr(at, '/') + 1) {
        bool holds_packages = string_starts_with(at, "node_modules/") || (at == end && source_name_is_dependency(at));
        if (!holds_packages) continue;
        end = strchr(at, '/') + 1;
        if (*end == '@') end = strchr(end, '/') + 1;
        if (*end) end = strchr(end, '/') + 1;
    }
    return arena_substring(arena, name, (size_t)(end - name));
}

static bool is_dependency(const Gathering *gathering, const char *name) {
    if (!gathering->has_given) return false;
    if (string_starts_with(name, gathering->package)) name += strlen(gathering->package);
    if (gathering->remappings.has_project) return source_name_is_dependency(name);
    return strstr(name, "node_modules/") || strstr(name, "../lib/") ||
           (gathering->loader->project->is_folder && source_name_is_dependency(name));
}

static SourceFile *add_file(Gathering *gathering, const char *absolute_path, const char *shown, Error *error) {
    Loader *loader = gathering->loader;
    Arena *scratch = &loader->scratch;
    const char *text = file_check_path(shown, error) ? file_read_text(scratch, shown, error) : NULL;
    if (!text) return NULL;
    // Standard JSON carries only UTF-8. In a comment, another encoding changes nothing.
    if (text[utf8_valid_size(bytes_of_string(text))]) text = outline_with_ascii_comments(scratch, text);
    if (!file_check_utf8(text, shown, error)) return NULL;
    const char *name = path_relative(scratch, gathering->remappings.root, absolute_path);
    // Reports are handed on, so they do not say where the project lies.
    const char *path = shown[0] == '/' ? path_from_here(scratch, absolute_path) : shown;
    SourceFile *file = loader_add_source(loader, (Source){.name = name,
                                                          .path = path[0] == '/' ? name : path,
                                                          .absolute_path = absolute_path,
                                                          .text = bytes_of_string(text),
                                                          .is_dependency = is_dependency(gathering, name)});
    map_at(&gathering->files, hash_string(absolute_path))->pointer = file;
    return loader_check_limits(loader, error) ? file : NULL;
}

static SourceFile *find_or_add(Gathering *gathering, const char *absolute_path, Error *error) {
    Loader *loader = gathering->loader;
    const MapValue *known = map_find(&gathering->files, hash_string(absolute_path));
    if (known) return known->pointer;
    if (loader->request->target[0] == '/') return add_file(gathering, absolute_path, absolute_path, error);
    const char *here = path_absolute(&loader->scratch, ".");
    return add_file(gathering, absolute_path, path_relative(&loader->scratch, here, absolute_path), error);
}

static bool follow_imports(Gathering *gathering, SourceFile *file, Error *error) {
    FOR_EACH (import, &file->outline.imports) {
        const char *path = remappings_resolve(&gathering->loader->scratch, &gathering->remappings,
                                              file->source.absolute_path, import->path);
        if (!path)
            return FAIL(error, "%s:%u: cannot find the import \"%s\"%s", file->source.path,
                        source_line_at(&file->source, import->offset), import->path,
                        import_is_relative(import->path) ? "" : " by a remapping, or in any node_modules or lib above");
        SourceFile *imported = find_or_add(gathering, path, error);
        if (!imported) return false;
        vector_push(&gathering->imports->edges, (ImportEdge){file, imported, import->path});
    }
    return true;
}

// Names each source from the lowest folder that holds them all: the compiler cannot follow a name that starts with
// "..".
static void name_sources(Loader *loader) {
    const char *top = loader->project->root;
    FOR_EACH (file, &loader->files)
        while (!string_starts_with((*file)->source.absolute_path, path_join(&loader->scratch, top, "")))
            top = path_folder(&loader->scratch, top);
    map_clear(&loader->files_by_name);
    FOR_EACH (file, &loader->files) {
        (*file)->source.name = path_relative(loader->arena, top, (*file)->source.absolute_path);
        map_at(&loader->files_by_name, hash_string((*file)->source.name))->pointer = *file;
    }
}

// One exact rule for each import that needs it, so that the compiler's choice cannot differ from ours.
static void write_remappings(const Gathering *gathering, json_t *remappings) {
    FOR_EACH (edge, &gathering->imports->edges) {
        const char *importer = edge->importer->source.name, *imported = edge->imported->source.name;
        const char *unit = import_unit_name(&gathering->loader->scratch, importer, edge->import);
        if (!string_equal(unit, imported))
            json_array_append_new(remappings, json_sprintf("%s:%s=%s", importer, unit, imported));
    }
}

bool imports_gather(Loader *loader, Imports *imports, const char *folder, Strings paths, Error *error) {
    *imports = (Imports){.remappings = json_array()};
    Gathering gathering = {.loader = loader,
                           .remappings = remappings_read(&loader->scratch, folder, loader->request->options.remappings),
                           .imports = imports};
    loader->project->root = arena_string(loader->arena, gathering.remappings.root);
    bool gathered = true;
    FOR_EACH (path, &paths) {
        const char *absolute_path = path_absolute(&loader->scratch, *path);
        gathered = gathered && (loader->project->is_folder ? find_or_add(&gathering, absolute_path, error)
                                                           : add_file(&gathering, absolute_path, *path, error));
    }
    gathering.has_given = true;
    gathering.package =
        package_of(&loader->scratch, path_relative(&loader->scratch, gathering.remappings.root, folder));
    imports->given = loader->files.count;
    for (size_t i = 0; gathered && i < loader->files.count; i++)
        gathered = follow_imports(&gathering, loader->files.items[i], error);
    if (gathered) {
        name_sources(loader);
        write_remappings(&gathering, imports->remappings);
    }
    remappings_free(&gathering.remappings);
    map_free(&gathering.files);
    return gathered;
}

void imports_free(Imports *imports) {
    vector_free(&imports->edges);
    json_decref(imports->remappings);
}

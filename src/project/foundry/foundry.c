// A Foundry project: reads the sources and artifacts that forge's index of its build names.
#include "base/file.h"
#include "base/log.h"
#include "project/environment.h"
#include "project/foundry/build.h"
#include "project/foundry/forge.h"
#include "project/load/digest.h"

typedef struct ForgeIndexReader {
    Loader *loader;
    FoundryBuild build;
    Map compilations; // by the hash of a build's id
    Arena artifact;   // holds one at a time
} ForgeIndexReader;

static bool add_source(ForgeIndexReader *reader, const char *name, Error *error) {
    Loader *loader = reader->loader;
    const char *path = path_join(&loader->scratch, reader->build.root, name);
    SourceRole role = foundry_build_role(&loader->scratch, &reader->build, name);
    if (role == SOURCE_LEFT_OVER || !file_exists(path)) return true;
    arena_reset(&reader->artifact);
    Bytes text;
    if (!file_read_within(&reader->artifact, &text, path, TEXT_SIZE_LIMIT, error)) return false;
    loader_add_source(loader, (Source){.name = name,
                                       .path = name,
                                       .absolute_path = path,
                                       .text = text_as_forge_reads(&reader->artifact, text),
                                       .is_dependency = role == SOURCE_DEPENDENCY});
    return loader_check_limits(loader, error);
}

static Compilation *compilation_called(ForgeIndexReader *reader, const char *id, Error *error) {
    Arena *scratch = &reader->loader->scratch;
    MapValue *known = map_at(&reader->compilations, hash_string(id));
    if (known->pointer) return known->pointer;
    Skim info;
    if (!skim_read(&reader->artifact, &info, arena_printf(scratch, "%s/build-info/%s.json", reader->build.out, id),
                   error))
        return NULL;
    Compilation *compilation = known->pointer = ARENA_NEW(scratch, Compilation);
    compilation_add_forge_sources(compilation, reader->loader, info);
    return compilation;
}

// `entry` is the index's {path, build_id} of one artifact.
static bool add_artifact(ForgeIndexReader *reader, SourceFile *file, Skim name, Skim version, Skim entry,
                         Error *error) {
    Arena *arena = &reader->artifact;
    arena_reset(arena);
    const char *path = skim_string_at(arena, entry, "path"), *id = skim_string_at(arena, entry, "build_id");
    if (!path || !id || !skim_string(arena, name))
        return FAIL(error, "cannot read the index of forge's build: assay needs Foundry 1.0 or later");
    Compilation *compilation = compilation_called(reader, id, error);
    Skim artifact;
    if (!compilation || !skim_read(arena, &artifact, path_join(arena, reader->build.out, path), error)) return false;
    loader_add_ast(reader->loader, file, skim_at(artifact, "ast"));
    // A file without contracts has an artifact too.
    if (!loader_find_declaration(reader->loader, file, skim_string(arena, name)) &&
        string_ends_with(file->source.name, ".sol"))
        return true;
    if (!skim_at(artifact, "abi").size) return true;

    compilation->version = skim_string(&reader->loader->scratch, version);
    CompiledContract compiled = compiled_contract_of(artifact);
    compiled.name = skim_string(arena, name);
    compiled.source_name = file->source.name;
    compiled.compilation = compilation;
    compiled.is_own = foundry_build_role(arena, &reader->build, file->source.name) == SOURCE_OWN;
    return loader_add_contract(reader->loader, &compiled, error);
}

static bool add_artifacts(ForgeIndexReader *reader, Skim files, Error *error) {
    Loader *loader = reader->loader;
    FOR_EACH_MEMBER (entry, files) {
        const char *name = skim_string(&loader->scratch, entry.key);
        if (name && !add_source(reader, name, error)) return false;
    }
    FOR_EACH_MEMBER (entry, files) {
        const char *name = skim_string(&loader->scratch, entry.key);
        SourceFile *file = name ? loader_find_source(loader, name) : NULL;
        if (!file) continue;
        Skim contracts = skim_at(entry.value, "artifacts");
        FOR_EACH_MEMBER (contract, contracts)
            FOR_EACH_MEMBER (version, contract.value)
                FOR_EACH_MEMBER (profile, version.value)
                    if (!add_artifact(reader, file, contract.key, version.key, profile.value, error)) return false;
    }
    return true;
}

static bool add_build(ForgeIndexReader *reader, Error *error) {
    Loader *loader = reader->loader;
    FoundryBuild *build = &reader->build;
    if (build->state && digest_read(loader, build->digest, build->state)) return true;
    if (!foundry_build_read_index(&loader->scratch, build, error) || !add_artifacts(reader, build->files, error))
        return false;
    if (build->state) digest_write(loader, build->digest, build->state);
    return true;
}

static void keep_settings(Project *project, const FoundryBuild *build) {
    Arena *arena = &project->arena;
    json_t *config = build->config;
    project->out = path_absolute(arena, path_join(arena, build->root, json_string_at(config, "out") ?: "out"));
    project->built_out = arena_string(arena, build->out);
    json_array_append(project->documents, config);
    project->forge_config = config;
    const char *profile = json_string_at(config, "unknown_profile");
    if (profile) log_warning("foundry.toml has no profile called %s, so the default one is used", profile);
}

bool load_foundry(Loader *loader, Error *error) {
    Project *project = loader->project;
    ForgeIndexReader reader = {.loader = loader};
    if (!environment_load(project, loader->folder, error)) return false;
    bool loaded = foundry_build_open(&loader->scratch, &reader.build, project, loader->folder, error) &&
                  add_build(&reader, error);
    project->is_partial = reader.build.selection.files.count;
    loader->declared = reader.build.selection.declared;
    reader.build.selection.declared = (Map){0};
    if (loaded) keep_settings(project, &reader.build);
    loader->project->root = arena_string(loader->arena, reader.build.root);
    foundry_build_close(&reader.build);
    for (size_t i = 0; i < reader.compilations.capacity; i++) {
        const MapEntry *entry = &reader.compilations.entries[i];
        if (entry->used && entry->value.pointer) map_free(&((Compilation *)entry->value.pointer)->sources);
    }
    map_free(&reader.compilations);
    arena_free(&reader.artifact);
    return loaded;
}

// A Foundry project: forge builds it into assay's cache, and its index of that build says which artifacts are current.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "project/compiler.h"
#include "project/forge.h"
#include "project/loader.h"

typedef struct Build {
    Loader *loader;
    const char *root, *out;
    const json_t *config;
    Map compilations; // by the hash of a build's id
    Arena artifact;   // holds one at a time
} Build;

// True if the source lies in the folder that a setting names.
static bool is_under(const Build *build, const char *name, const json_t *setting) {
    Arena *scratch = &build->loader->scratch;
    if (!json_is_string(setting)) return false;
    const char *folder = path_absolute(scratch, path_join(scratch, build->root, json_string_value(setting)));
    const char *path = path_absolute(scratch, path_join(scratch, build->root, name));
    return string_starts_with(path, path_join(scratch, folder, ""));
}

static bool is_dependency(const Build *build, const char *name) {
    size_t i;
    const json_t *folder;
    json_array_foreach(json_at(build->config, "libs"), i, folder) {
        // Some projects list their root among the libraries.
        if (is_under(build, name, folder) && !is_under(build, "foundry.toml", folder)) return true;
    }
    return !is_under(build, name, json_at(build->config, "src")) &&
           !is_under(build, name, json_at(build->config, "test")) &&
           (source_name_is_dependency(name) || name[0] == '/' || string_starts_with(name, "../"));
}

static bool add_source(Build *build, const char *name, Error *error) {
    Loader *loader = build->loader;
    const char *path = path_join(&loader->scratch, build->root, name);
    if (!file_exists(path)) return true; // deleted since an earlier build
    arena_reset(&build->artifact);
    Bytes text;
    if (!file_read(&build->artifact, &text, path, error)) return false;
    loader_add_source(loader, (Source){.name = name,
                                       .path = name,
                                       .absolute_path = path,
                                       .text = text_as_forge_reads(&build->artifact, text),
                                       .is_dependency = is_dependency(build, name)});
    return true;
}

static Compilation *compilation_called(Build *build, const char *id, Error *error) {
    Arena *scratch = &build->loader->scratch;
    MapValue *known = map_at(&build->compilations, hash_string(id));
    if (known->pointer) return known->pointer;
    Skim info;
    if (!skim_read(&build->artifact, &info, arena_printf(scratch, "%s/build-info/%s.json", build->out, id), error))
        return NULL;
    Compilation *compilation = known->pointer = ARENA_NEW(scratch, Compilation);
    compilation_add_forge_sources(compilation, build->loader, info);
    return compilation;
}

// `entry` is the index's {path, build_id} of one artifact.
static bool add_artifact(Build *build, SourceFile *file, Skim name, Skim version, Skim entry, Error *error) {
    Arena *arena = &build->artifact;
    arena_reset(arena);
    const char *path = skim_string_at(arena, entry, "path"), *id = skim_string_at(arena, entry, "build_id");
    if (!path || !id || !skim_string(arena, name))
        return FAIL(error, "cannot read the index of forge's build: assay needs Foundry 1.0 or later");
    Compilation *compilation = compilation_called(build, id, error);
    Skim artifact;
    if (!compilation || !skim_read(arena, &artifact, path_join(arena, build->out, path), error)) return false;
    loader_add_ast(build->loader, file, skim_at(artifact, "ast"));
    // A file without contracts has an artifact too.
    if (!outline_declares(&file->outline, skim_string(arena, name)) && string_ends_with(file->source.name, ".sol"))
        return true;
    if (!skim_at(artifact, "abi").size) return true;

    compilation->version = skim_string(&build->loader->scratch, version);
    CompiledContract compiled = compiled_contract_of(artifact);
    compiled.name = skim_string(arena, name);
    compiled.source_name = file->source.name;
    compiled.compilation = compilation;
    compiled.is_own = !file->source.is_dependency && !string_ends_with(file->source.name, ".s.sol") &&
                      !is_under(build, file->source.name, json_at(build->config, "script"));
    return loader_add_contract(build->loader, &compiled, error);
}

static bool add_artifacts(Build *build, Skim files, Error *error) {
    Loader *loader = build->loader;
    FOR_EACH_MEMBER (entry, files) {
        const char *name = skim_string(&loader->scratch, entry.key);
        if (name && !add_source(build, name, error)) return false;
    }
    FOR_EACH_MEMBER (entry, files) {
        const char *name = skim_string(&loader->scratch, entry.key);
        SourceFile *file = name ? loader_find_source(loader, name) : NULL;
        Skim contracts = file ? skim_at(entry.value, "artifacts") : (Skim){0};
        FOR_EACH_MEMBER (contract, contracts)
            FOR_EACH_MEMBER (version, contract.value)
                FOR_EACH_MEMBER (profile, version.value)
                    if (!add_artifact(build, file, contract.key, version.key, profile.value, error)) return false;
    }
    return true;
}

static bool build_and_read(Build *build, const char *folder, Error *error) {
    Arena *scratch = &build->loader->scratch;
    const char *requested = build->loader->request->solc, *solc = NULL;
    if (requested && !(solc = compiler_program(scratch, requested, build->root, error))) return false;
    if (!forge_build(scratch, build->root, folder, solc, error)) return false;
    const char *path = path_join(scratch, folder, "cache/solidity-files-cache.json");
    if (!file_exists(path)) return true; // there was nothing to compile
    Skim index;
    build->out = path_join(scratch, folder, "out");
    return skim_read(scratch, &index, path, error) && add_artifacts(build, skim_at(index, "files"), error);
}

// Keeps other runs out of the folder until the result is closed. Negative on failure.
static int lock_folder(const char *folder, Error *error) {
    if (!file_make_folders(folder, error)) return -1;
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock < 0) {
        error_format(error, "cannot open %s: %s", folder, strerror(errno));
    } else if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        log_progress("Waiting for another run that is building this project");
        flock(lock, LOCK_EX);
    }
    return lock;
}

// One for each project, profile and requested compiler, so that none of them makes another's build stale.
static const char *build_folder(Arena *arena, const char *root, const char *solc) {
    const char *profile = getenv("FOUNDRY_PROFILE");
    uint64_t key = hash_string(arena_printf(arena, "%s\n%s\n%s", root, profile ? profile : "", solc ? solc : ""));
    return path_in_cache(arena, arena_printf(arena, "foundry/%016" PRIx64, key));
}

bool load_foundry(Loader *loader, Error *error) {
    const char *root = loader->project->root = path_absolute(loader->arena, loader->request->target);
    json_t *config = forge_config(&loader->scratch, root, error);
    if (!config) return false;
    Build build = {.loader = loader, .root = root, .config = config};
    const char *folder = build_folder(&loader->scratch, root, loader->request->solc);
    int lock = forge_settings(&loader->project->settings, config, error) ? lock_folder(folder, error) : -1;
    bool loaded = lock >= 0 && build_and_read(&build, folder, error);
    if (lock >= 0) close(lock);
    for (size_t i = 0; i < build.compilations.capacity; i++) {
        const MapEntry *entry = &build.compilations.entries[i];
        if (entry->used && entry->value.pointer) map_free(&((Compilation *)entry->value.pointer)->sources);
    }
    map_free(&build.compilations);
    arena_free(&build.artifact);
    json_decref(config);
    return loaded;
}

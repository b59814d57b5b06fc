#include "project/project.h"

#include <strings.h>

#include "base/file.h"
#include "base/log.h"
#include "project/loader.h"

typedef bool Load(Loader *loader, Error *error);

typedef struct TargetKind {
    const char *sign;
    Load *load;
} TargetKind;

// Files, by how their names end.
static const TargetKind file_kinds[] = {
    {".sol", load_solidity},
    {".json", load_artifact},
    {".bin", load_bytecode},
    {".hex", load_bytecode},
};

static Load *choose_for_file(const ProjectRequest *request, Error *error) {
    const char *ending = strrchr(request->target, '.');
    for (size_t i = 0; ending && i < COUNT_OF(file_kinds); i++)
        if (strcasecmp(ending, file_kinds[i].sign) == 0) return file_kinds[i].load;
    if (request->abi) return load_bytecode;
    error_format(error, "cannot tell what %s is: expected a .sol file, a project folder, an artifact .json or a .bin",
                 request->target);
    return NULL;
}

static Load *choose_for_folder(Arena *arena, const char *folder, Error *error) {
    if (file_exists(path_join(arena, folder, "foundry.toml"))) return load_foundry;
    error_format(error,
                 "%s has no foundry.toml, and only Foundry projects can be given as a folder: give one .sol file "
                 "or an artifact .json",
                 folder);
    return NULL;
}

static bool load_target(Loader *loader, Error *error) {
    const ProjectRequest *request = loader->request;
    if (!file_exists(request->target)) return FAIL(error, "no such file or folder: %s", request->target);
    Load *load = file_is_folder(request->target) ? choose_for_folder(&loader->scratch, request->target, error)
                                                 : choose_for_file(request, error);
    if (!load) return false;
    if (request->abi && load != load_bytecode) log_warning("--abi is ignored: %s has its own ABI", request->target);
    if (request->solc && (load == load_bytecode || load == load_artifact))
        log_warning("--solc is ignored: %s is compiled already", request->target);
    if (!load(loader, error)) return false;
    return loader->drafts.count || FAIL(error, "%s holds no contract", request->target);
}

static void publish(Loader *loader) {
    Project *project = loader->project;
    const Contract **contracts = ARENA_ARRAY(loader->arena, const Contract *, loader->drafts.count);
    const Contract **own = ARENA_ARRAY(loader->arena, const Contract *, loader->drafts.count);
    const Source **sources = ARENA_ARRAY(loader->arena, const Source *, loader->files.count);
    FOR_EACH (draft, &loader->drafts) {
        contracts[project->contracts.count++] = &(*draft)->contract;
        if (loader->chosen ? *draft == loader->chosen : (*draft)->is_own)
            own[project->own.count++] = &(*draft)->contract;
    }
    FOR_EACH (file, &loader->files) sources[project->sources.count++] = &(*file)->source;
    project->contracts.items = contracts;
    project->own.items = own;
    project->sources.items = sources;
}

Project *project_load(const ProjectRequest *request, Error *error) {
    Project *project = NEW(Project);
    project->settings = settings_default(DIALECT_NONE);
    project->request = *request;
    project->is_folder = file_is_folder(request->target);
    project->documents = memory_checked(json_array());
    project->memo = memo_new();
    Loader loader = {.request = request, .project = project, .arena = &project->arena};
    bool loaded = load_target(&loader, error) && loader_link(&loader, error);
    if (loaded) {
        loader_mark_inherited(&loader);
        if (loader.chosen) loader.chosen->contract.is_inherited = false;
        publish(&loader);
    }
    FOR_EACH (draft, &loader.drafts) vector_free(&(*draft)->links);
    vector_free(&loader.drafts);
    vector_free(&loader.files);
    arena_free(&loader.scratch);
    if (loaded) return project;
    project_free(project);
    return NULL;
}

void project_free(Project *project) {
    if (!project) return;
    memo_free(project->memo);
    json_decref(project->documents);
    arena_free(&project->arena);
    free(project);
}

// True if `end` is the whole path, or its last segments.
static bool path_ends_with(const char *path, const char *end) {
    if (!string_ends_with(path, end)) return false;
    size_t start = strlen(path) - strlen(end);
    return !start || path[start - 1] == '/';
}

static bool is_in_file(const Contract *contract, const char *path) {
    const Source *source = contract->source;
    return path_ends_with(contract->source_name, path) ||
           (source && (string_equal(source->path, path) || path_ends_with(source->absolute_path, path)));
}

static void list_contracts(Text *text, Contracts contracts, bool qualified) {
    enum { LIST_LIMIT = 30 };
    for (size_t i = 0; i < MIN(contracts.count, LIST_LIMIT); i++) {
        text_add(text, i ? ", " : "");
        if (qualified) text_printf(text, "%s:", contracts.items[i]->source_name);
        text_add(text, contracts.items[i]->name);
    }
    if (contracts.count > LIST_LIMIT) text_printf(text, " and %zu more", contracts.count - LIST_LIMIT);
}

static Contracts select_named(Arena *arena, Contracts contracts, const char *name) {
    const char *colon = strrchr(name, ':');
    const char *path = colon ? arena_substring(arena, name, (size_t)(colon - name)) : NULL;
    const Contract **found = ARENA_ARRAY(arena, const Contract *, contracts.count);
    size_t count = 0;
    FOR_EACH (contract, &contracts) {
        if (!string_equal((*contract)->name, colon ? colon + 1 : name)) continue;
        if (path && string_equal((*contract)->source_name, path)) return (Contracts){contract, 1};
        // One contract may have been built with several compilers.
        if (count && string_equal(found[count - 1]->source_name, (*contract)->source_name)) continue;
        if (!path || is_in_file(*contract, path)) found[count++] = *contract;
    }
    return (Contracts){found, count};
}

const Contract *project_find(const Project *project, const char *name, Error *error) {
    Arena arena = {0};
    Contracts found = select_named(&arena, project->own, name);
    if (!found.count) found = select_named(&arena, project->contracts, name);
    const Contract *contract = found.count == 1 ? found.items[0] : NULL;
    if (found.count > 1) {
        error_format(error, "several contracts are called %s; choose one of: ", name);
        list_contracts(&error->text, found, true);
    } else if (!found.count) {
        error_format(error, "there is no contract called %s; the contracts are: ", name);
        list_contracts(&error->text, project->own.count ? project->own : project->contracts, strchr(name, ':'));
    }
    arena_free(&arena);
    return contract;
}

const Contract *project_identify(const Project *project, Bytes deployed) {
    FOR_EACH (contract, &project->own)
        if (contract_matches(*contract, deployed)) return *contract;
    FOR_EACH (contract, &project->contracts)
        if (contract_matches(*contract, deployed)) return *contract;
    return NULL;
}

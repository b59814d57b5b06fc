#include "project/load/load.h"

#include "base/file.h"
#include "base/log.h"
#include "project/config_name.h"
#include "project/foundry/forge.h"
#include "project/load/enclosing.h"
#include "project/load/loader.h"

typedef bool Load(Loader *loader, Error *error);

typedef struct TargetFormat {
    const char *sign;
    Load *load;
} TargetFormat;

// Files, by how their names end.
static const TargetFormat file_kinds[] = {
    {".sol", load_solidity}, {".vy", load_vyper},     {".json", load_artifact},
    {".bin", load_bytecode}, {".hex", load_bytecode},
};

static Load *choose_for_file(const ProjectRequest *request, Error *error) {
    for (size_t i = 0; i < COUNT_OF(file_kinds); i++)
        if (string_ends_with_any_case(request->target, file_kinds[i].sign)) return file_kinds[i].load;
    if (request->abi) return load_bytecode;
    error_format(error,
                 "cannot tell what %s is: expected a .sol or .vy file, a project folder, an artifact .json or a .bin",
                 request->target);
    return NULL;
}

static Load *choose_for_folder(Arena *arena, const ProjectRequest *request, const char *folder) {
    BuildTool tool = request->options.ignores_tool ? TOOL_NONE : enclosing_tool(arena, folder);
    return tool == TOOL_FORGE ? load_foundry : tool == TOOL_HARDHAT ? load_hardhat : load_plain_folder;
}

static bool narrow_to_file(Loader *loader, Error *error) {
    FOR_EACH (file, &loader->files)
        if (!loader->only_file && file_is_same((*file)->source.absolute_path, loader->request->target))
            loader->only_file = *file;
    return loader->only_file || FAIL(error, "the build of %s leaves out %s", loader->folder, loader->request->target);
}

static bool load_target(Loader *loader, Error *error) {
    const ProjectRequest *request = loader->request;
    if (!request->target) return true;
    Load *load =
        loader->folder ? choose_for_folder(&loader->scratch, request, loader->folder) : choose_for_file(request, error);
    if (!load) return false;
    if (request->codegen && (load == load_bytecode || load == load_artifact || load == load_vyper))
        return FAIL(error, "faults are planted only in Solidity that assay can build, and %s is not that",
                    request->target);
    if (request->abi && load != load_bytecode) log_warning("--abi is ignored: %s has its own ABI", request->target);
    if (request->solc && (load == load_bytecode || load == load_artifact))
        log_warning("--solc is ignored: %s is compiled already", request->target);
    if (request->solc && load == load_vyper) log_warning("--solc is ignored: %s is Vyper", request->target);
    if (request->solc && load == load_hardhat) log_warning("--solc is ignored: Hardhat chooses the compiler");
    if (!load(loader, error) || !loader_check_limits(loader, error)) return false;
    if (request->profile && !loader->project->forge_config)
        log_warning("--profile is ignored: forge does not build %s", request->target);
    if (loader->folder && !loader->project->is_folder && !narrow_to_file(loader, error)) return false;
    return loader->drafts.count || (loader->project->is_partial && loader->project->is_folder) ||
           FAIL(error, "%s holds no contract", request->target);
}

static void mark_own(Loader *loader) {
    FOR_EACH (item, &loader->drafts) {
        ContractDraft *draft = *item;
        if (loader->only_file)
            draft->is_own = draft->contract.source == &loader->only_file->source;
        else if (loader->chosen)
            draft->is_own = draft == loader->chosen;
    }
}

static void name_uniquely(Loader *loader) {
    Map counts = {0};
    FOR_EACH (draft, &loader->drafts) map_at(&counts, hash_string((*draft)->contract.name))->number++;
    FOR_EACH (draft, &loader->drafts) {
        Contract *contract = &(*draft)->contract;
        uint64_t key = hash_string(contract->name);
        contract->unique_name = map_at(&counts, key)->number > 1 || map_at(&loader->declared, key)->number > 1
                                    ? arena_printf(loader->arena, "%s:%s", contract->source_name, contract->name)
                                    : contract->name;
    }
    map_free(&counts);
}

static void publish(Loader *loader) {
    Project *project = loader->project;
    const Contract **contracts = ARENA_ARRAY(loader->arena, const Contract *, loader->drafts.count);
    const Contract **own = ARENA_ARRAY(loader->arena, const Contract *, loader->drafts.count);
    const Source **sources = ARENA_ARRAY(loader->arena, const Source *, loader->files.count);
    FOR_EACH (draft, &loader->drafts) {
        contracts[project->contracts.count++] = &(*draft)->contract;
        if ((*draft)->is_own) own[project->own.count++] = &(*draft)->contract;
    }
    FOR_EACH (file, &loader->files) sources[project->sources.count++] = &(*file)->source;
    project->contracts.items = contracts;
    project->own.items = own;
    project->sources.items = sources;
}

static Project *load_from(const ProjectRequest *request, const char *folder, Error *error) {
    Project *project = project_new(request);
    Loader loader = {.request = request, .folder = folder, .project = project, .arena = &project->arena};
    project->forge_version_text =
        arena_string(&project->arena, forge_version_text(&loader.scratch, folder ?: project->root, request->trust));
    project->forge_version = version_find(project->forge_version_text);
    bool loaded = load_target(&loader, error) && loader_link(&loader, error);
    if (loaded) {
        mark_own(&loader);
        name_uniquely(&loader);
        loader_mark_test_code(&loader);
        loader_find_bases(&loader);
        loader_bound_enums(&loader);
        publish(&loader);
    }
    loader_free(&loader);
    if (loaded) return project;
    project_free(project);
    return NULL;
}

// Deployed contracts are matched against the project in the working folder, if there is one that builds.
static Project *load_for_addresses(const ProjectRequest *request, Error *error) {
    Arena arena = {0};
    const char *folder = path_absolute(&arena, ".");
    ProjectRequest here = *request;
    here.target = ".";
    Project *project =
        choose_for_folder(&arena, request, folder) == load_plain_folder ? NULL : load_from(&here, folder, error);
    if (error->text.length) log_warning("the artifacts of the project here are not used: %s", error_message(error));
    error_free(error);
    arena_free(&arena);
    return project ? project : load_from(request, NULL, error);
}

// Reports and saved findings name these.
static bool check_names(const ProjectRequest *request, Error *error) {
    const char *solc = request->solc && strchr(request->solc, '/') ? request->solc : NULL;
    const char *paths[] = {request->target, request->abi, request->config, solc};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !file_check_path(paths[i], error)) return false;
    const char *profile = request->profile ? request->profile : getenv("FOUNDRY_PROFILE");
    return !profile || utf8_valid_size(bytes_of_string(profile)) == strlen(profile) ||
           FAIL(error, "the profile's name is not UTF-8");
}

static bool has_forge_tests(const Project *project) {
    FOR_EACH (contract, &project->own)
        FOR_EACH (function, &(*contract)->abi.functions)
            if (string_starts_with(function->name, "test") || string_starts_with(function->name, "invariant") ||
                string_starts_with(function->name, "statefulFuzz"))
                return true;
    return false;
}

// A suite is built by the project around it, since its verdicts may depend on that project's settings. Only forge's
// own suites take more from there than how to compile, so the others can do without a tool that is not at hand.
static Project *load_source_file(Arena *arena, const ProjectRequest *request, Error *error) {
    const CompilerOptions *options = &request->options;
    if (request->within) {
        bool is_forges = !options->ignores_tool && enclosing_tool(arena, request->within) == TOOL_FORGE;
        return load_from(request, is_forges ? request->within : NULL, error);
    }
    const char *target = request->target, *folder = enclosing_project(arena, target);
    if (!folder || options->ignores_tool) return load_from(request, NULL, error);
    bool is_forges = enclosing_tool(arena, folder) == TOOL_FORGE;
    // crytic-compile gives Hardhat no single file.
    if (!is_forges && (options->version || options->remappings.count || options->settings))
        return load_from(request, NULL, error);
    if (request->config || request->mode || request->profile || string_ends_with(target, ".t.sol") ||
        config_files_are_in(arena, path_folder(arena, path_absolute(arena, target)))) {
        Project *built = load_from(request, folder, error);
        if (built || (is_forges && enclosing_has_forge(arena, folder))) return built;
        log_warning("%s is compiled without its project's settings: %s", target, error_message(error));
        error_free(error);
    }
    Project *alone = load_from(request, NULL, error);
    if (!alone || !is_forges || !has_forge_tests(alone)) return alone;
    project_free(alone);
    return load_from(request, folder, error);
}

static bool has_address(const AbiType *type) {
    for (size_t i = 0; type->kind >= ABI_FIXED_ARRAY && i < (type->kind == ABI_TUPLE ? type->count : 1); i++)
        if (has_address(&type->items[i])) return true;
    return type->kind == ABI_ADDRESS;
}

// An audit deploys for each such address whichever of the project's contracts fits it.
static bool takes_addresses(const Contract *contract) {
    const AbiFunction *initialiser = contract_initialiser(contract);
    return has_address(contract->abi.constructor.inputs) || (initialiser && has_address(initialiser->inputs));
}

// A name that is not in the part is looked for in the whole, which the error can then list.
static Project *load_folder(const ProjectRequest *request, const char *folder, Error *error) {
    Project *project = load_from(request, folder, error);
    if (!project || !project->is_partial || !request->contract) return project;
    const Contract *named = project_find(project, request->contract, error);
    if (named && !takes_addresses(named)) return project;
    error_free(error);
    project_free(project);
    ProjectRequest whole = *request;
    whole.contract = whole.options.file = NULL;
    return load_from(&whole, folder, error);
}

Project *project_load(const ProjectRequest *request, Error *error) {
    if (!check_names(request, error)) return NULL;
    if (!request->target) return load_for_addresses(request, error);
    if (!file_exists(request->target)) {
        error_format(error, "no such file or folder: %s", request->target);
        return NULL;
    }
    Arena arena = {0};
    const char *folder = file_is_folder(request->target) ? path_absolute(&arena, request->target) : NULL;
    Project *project = folder                                               ? load_folder(request, folder, error)
                       : string_ends_with_any_case(request->target, ".sol") ? load_source_file(&arena, request, error)
                                                                            : load_from(request, NULL, error);
    arena_free(&arena);
    return project;
}

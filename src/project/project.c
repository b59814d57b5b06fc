#include "project/project.h"

#include <sys/mman.h>

#include "base/file.h"

Project *project_new(const ProjectRequest *request) {
    Project *project = NEW(Project);
    project->request = *request;
    project->root = project->path = path_absolute(&project->arena, request->target ? request->target : ".");
    project->is_folder = request->target && file_is_folder(request->target);
    project->chains = chains_new(&request->chain);
    project->documents = memory_checked(json_array());
    project->memo = memo_new();
    project->secrets = secrets_new();
    return project;
}

void project_free(Project *project) {
    if (!project) return;
    chains_free(project->chains);
    vector_free(&project->residents);
    vector_free(&project->created);
    memo_free(project->memo);
    secrets_free(project->secrets);
    json_decref(project->documents);
    lazy_release_all(project->lazy);
    if (project->mapping.size) munmap((void *)project->mapping.data, project->mapping.size);
    arena_free(&project->arena);
    free(project);
}

const Contract *project_add_contract(Project *project, const Contract *contract) {
    size_t count = project->contracts.count;
    const Contract **items = ARENA_ARRAY(&project->arena, const Contract *, count + 1);
    for (size_t i = 0; i < count; i++) items[i] = project->contracts.items[i];
    Contract *added = arena_copy(&project->arena, contract, sizeof *contract);
    added->index = count;
    added->unique_name = added->name;
    items[count] = added;
    project->contracts = (Contracts){items, count + 1};
    return added;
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

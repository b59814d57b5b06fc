#include "store/origin.h"

#include "base/file.h"
#include "sandbox/setup/residents.h"
#include "store/call_json.h"

static bool is_within(Arena *arena, const char *path, const char *folder) {
    return string_equal(path, folder) || string_starts_with(path, path_join(arena, folder, ""));
}

bool origin_is_in_project(FindingFile *file, const Project *project) {
    if ((file->scope == SCOPE_CHAIN) != (project->request.addresses.count > 0)) return false;
    if (file->scope == SCOPE_CHAIN) return residents_include(project, *file->request.addresses.items);
    const char *target = path_absolute(&file->arena, file->request.target);
    if (!file_exists(target) || string_equal(target, project->path)) return true;
    if (!is_within(&file->arena, target, project->path) && !is_within(&file->arena, project->path, target))
        return false;
    // One was a part of the other, so what matters is where the contract is.
    const Contract *contract = stored_contract(project, file->entry_contract, file->signature);
    const char *colon = strrchr(file->entry_contract, ':');
    if (!contract || !contract->source) return false;
    const char *source = path_absolute(&file->arena, contract->source->absolute_path);
    if (!file_is_folder(target)) return string_equal(source, target);
    const char *stored =
        colon ? arena_substring(&file->arena, file->entry_contract, (size_t)(colon - file->entry_contract)) : "";
    return is_within(&file->arena, source, path_absolute(&file->arena, path_join(&file->arena, target, stored)));
}

static bool lists(const json_t *strings, const char *string) {
    for (size_t i = 0; i < json_array_size(strings); i++)
        if (string_equal(json_string_value(json_array_get(strings, i)) ?: "", string)) return true;
    return false;
}

const char *origin_new_function(const FindingFile *file, const Contract *contract) {
    const json_t *contracts = json_at(file->document, "contracts");
    const json_t *described =
        json_object_get(contracts, contract->unique_name) ?: json_object_get(contracts, contract->name);
    const char *colon = strrchr(file->subject, ':');
    if (!described && string_equal(colon ? colon + 1 : file->subject, contract->name)) described = file->document;
    FOR_EACH (function, &contract->abi.functions)
        if (described && function->mutability > ABI_VIEW &&
            !lists(json_at(described, "interface"), function->signature))
            return function->signature;
    return NULL;
}

Subject *origin_audit(FindingFile *file, const Project *project, Error *error) {
    const Contract **found = ARENA_ARRAY(&file->arena, const Contract *, project->contracts.count + 1);
    size_t count = 0;
    if (file->scope == SCOPE_CHAIN) found[count++] = project->residents.items->contract;
    if (file->scope == SCOPE_CONTRACT) count += (*found = stored_contract(project, file->subject, NULL)) != NULL;
    // Each namesake of what it deployed is taken, since a file may not tell them apart.
    FOR_EACH (contract, &project->own) {
        bool was_deployed = false;
        for (size_t i = 0; file->scope == SCOPE_PROJECT && i < MIN(file->deployments, json_array_size(file->calls));
             i++) {
            const char *name = json_string_at(json_array_get(file->calls, i), "contract");
            const Contract *stored = name ? stored_contract(project, name, NULL) : NULL;
            was_deployed |=
                stored && (file->has_rules ? stored == *contract : string_equal(stored->name, (*contract)->name));
        }
        if (was_deployed && (*contract)->kind == CONTRACT_CONCRETE) found[count++] = *contract;
    }
    if (!count)
        error_format(error, "there is no longer a contract called %s", json_string_at(file->document, "subject"));
    Subject *subject = count ? subject_of_audit(project, (Contracts){found, count}, file->scope, error) : NULL;
    if (subject) subject_set_actors(subject, file->actors);
    return subject;
}

const char *origin_lost_failure(FindingFile *file, const Rules *rules) {
    Strings today = rules_list_failures(&file->arena, rules);
    const json_t *then = json_at(file->document, "rules.failures");
    if (file->kind != BUG_ASSERTION && file->kind != BUG_PROPERTY) return NULL;
    if (!then) return file->kind == BUG_ASSERTION && !rules->failing_panics ? "a failed assertion" : NULL;
    for (size_t i = 0; i < json_array_size(then); i++) {
        const char *name = json_string_value(json_array_get(then, i)) ?: "";
        if (!strings_contain(today, name) && (file->kind == BUG_ASSERTION || !string_starts_with(name, "Panic")))
            return name;
    }
    return NULL;
}

unsigned origin_fit(FindingFile *file, const Project *project, const Rules *rules) {
    const Contract *stored = stored_contract(project, file->subject, NULL);
    if (!stored || !rules_have_harness(rules, stored) || rules->is_stateless != (file->scope == SCOPE_TESTS)) return 0;
    const char *config = file->request.config;
    bool has_config = config && rules->file &&
                      string_equal(path_absolute(&file->arena, config), path_absolute(&file->arena, rules->file));
    bool has_entry = strings_contain(rules->checks, file->signature);
    bool has_check = file->check && strings_contain(rules->checks, file->check);
    bool has_tool = !file->tool || string_equal(file->tool, rules->tool ?: "");
    return 1 + (has_check || has_config) + 2 * has_entry + 4 * has_tool;
}

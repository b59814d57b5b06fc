#include "project/environment.h"

#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/platform.h"
#include "project/foundry/dotenv.h"
#include "project/secrets/values.h"

static bool read_file(json_t *variables, const char *folder, Error *error) {
    Arena arena = {0};
    const char *path = path_join(&arena, folder, ".env");
    const char *text = file_exists(path) && !file_is_folder(path) ? file_read_text(&arena, path, error) : "";
    size_t bad_line = 0;
    bool is_read = text && (dotenv_parse(variables, &bad_line, text, error) || FAIL_WITHIN(error, "%s", path));
    if (bad_line) log_warning("%s:%zu: forge stops reading at this line, and so does assay", path, bad_line);
    arena_free(&arena);
    return is_read;
}

bool environment_load(Project *project, const char *root, Error *error) {
    Arena *arena = &project->arena;
    json_t *variables = json_object();
    json_array_append_new(project->documents, variables);
    project->variables = variables;
    const char *here = path_absolute(arena, ".");
    if (!read_file(variables, root, error)) return false;
    if (string_starts_with(here, path_join(arena, root, "")) && !read_file(variables, here, error)) return false;
    if (!project->request.profile) project->request.profile = json_string_at(variables, "FOUNDRY_PROFILE");
    return true;
}

const char *environment_variable(const Project *project, const char *name) {
    const char *value = dotenv_lookup(project->variables, name);
    if (value) secrets_note(project->secrets, name, value);
    return value;
}

void environment_mask(const char *root, Error *error) {
    Arena arena = {0};
    Error unreadable = {0};
    json_t *variables = json_object();
    const char *const files[] = {path_join(&arena, root, ".env"), ".env"}, *name;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *text = file_peek_text(&arena, files[i]);
        bool is_whole UNUSED = text && dotenv_parse(variables, &(size_t){0}, text, &unreadable);
    }
    Secrets *secrets = secrets_new();
    const json_t *value;
    json_object_foreach(variables, name, value) {
        secrets_note(secrets, name, json_string_value(value));
    }
    for (char **setting = environ; *setting; setting++) {
        name = arena_substring(&arena, *setting, strcspn(*setting, "="));
        bool is_suspect = name_suggests_secret(name) || strstr(name, "TOKEN") || strstr(*setting, "://");
        if (is_suspect && getenv(name)) secrets_note(secrets, name, getenv(name));
    }
    secrets_mask(secrets, &error->text, 0);
    secrets_free(secrets);
    json_decref(variables);
    error_free(&unreadable);
    arena_free(&arena);
}

const char *environment_expand(Arena *arena, const char *text, Variables variables, Error *error) {
    Text expanded = {0};
    bool is_expanded = true;
    for (const char *start, *end; is_expanded && (start = strstr(text, "${")) && (end = strchr(start, '}'));
         text = end + 1) {
        const char *first = start + 2 + strspn(start + 2, " \t"), *last = end;
        while (last > first && strchr(" \t", last[-1])) last--;
        const char *name = arena_substring(arena, first, (size_t)(last - first));
        const char *value = variables.look_up(variables.context, name);
        text_append(&expanded, text, (size_t)(start - text));
        text_add(&expanded, value ? value : "");
        if (!value) is_expanded = FAIL(error, "environment variable `%s` not found", name);
        if (expanded.length > TEXT_SIZE_LIMIT)
            is_expanded = FAIL(error, "it expands past the limit of %d MiB", TEXT_SIZE_LIMIT >> 20);
    }
    text_add(&expanded, text);
    text = text_finish(&expanded, arena);
    return is_expanded ? text : NULL;
}

static const char *look_up(const void *project, const char *name) {
    return environment_variable(project, name);
}

Variables environment_variables(const Project *project) {
    return (Variables){look_up, project};
}

const char *environment_endpoint(Arena *arena, const Project *project, const char *alias, Variables variables,
                                 Error *error) {
    const json_t *endpoint = json_object_get(json_at(project->forge_config, "rpc_endpoints"), alias);
    const char *url = json_is_object(endpoint) ? json_string_at(endpoint, "endpoint") : json_string_value(endpoint);
    if (url) return environment_expand(arena, url, variables, error);
    if (strstr(alias, "://")) return alias;
    error_format(error, "it is neither a URL nor an alias in foundry.toml's [rpc_endpoints]");
    return NULL;
}

#include "project/environment.h"

#include <stdlib.h>

// Of names and values together. Each line can double a value.
enum { ENVIRONMENT_SIZE_LIMIT = 1 << 20 };
static const char BLANKS[] = " \t";

// In quotes, or else up to a comment or the line's end.
static const char *read_value(Arena *arena, const char *text) {
    if (*text == '"' || *text == '\'')
        return arena_substring(arena, text + 1, strcspn(text + 1, (char[]){*text, '\n', 0}));
    return arena_substring(arena, text, *text == '#' ? 0 : strcspn(text, " \t\r\n"));
}

// Replaces each ${NAME}. Null if one is not set. Stops replacing once the result is over the limit.
static const char *expand(Arena *arena, const char *text, const json_t *variables, Error *error) {
    Text expanded = {0};
    for (const char *start, *end; (start = strstr(text, "${")) && (end = strchr(start, '}')); text = end + 1) {
        const char *name = arena_substring(arena, start + 2, (size_t)(end - start - 2)), *value = getenv(name);
        if (!value) value = json_string_value(json_object_get(variables, name));
        if (!value) {
            error_format(error, "the environment variable %s is not set", name);
            text_free(&expanded);
            return NULL;
        }
        text_append(&expanded, text, (size_t)(start - text));
        text_add(&expanded, value);
        if (expanded.length > ENVIRONMENT_SIZE_LIMIT) break;
    }
    text_add(&expanded, text);
    return text_finish(&expanded, arena);
}

json_t *environment_parse(const char *text, Error *error) {
    json_t *variables = json_object();
    size_t size = 0;
    for (; *text && size <= ENVIRONMENT_SIZE_LIMIT; text += strcspn(text, "\n")) {
        text += strspn(text, " \t\r\n");
        if (string_starts_with(text, "export ")) text += strlen("export") + strspn(text + strlen("export"), BLANKS);
        size_t length = strcspn(text, "=# \t\r\n");
        const char *value = text + length + strspn(text + length, BLANKS);
        if (!length || *value != '=') continue;
        value += 1 + strspn(value + 1, BLANKS);

        Arena arena = {0};
        Error unset = {0};
        const char *literal = read_value(&arena, value);
        const char *expanded = *value == '\'' ? literal : expand(&arena, literal, variables, &unset);
        json_object_setn_new_nocheck(variables, text, length, json_string_nocheck(expanded ? expanded : ""));
        size += length + (expanded ? strlen(expanded) : 0);
        error_free(&unset);
        arena_free(&arena);
    }
    if (size <= ENVIRONMENT_SIZE_LIMIT) return variables;
    error_format(error, "its variables are over the limit of %d MiB, once expanded", ENVIRONMENT_SIZE_LIMIT >> 20);
    json_decref(variables);
    return NULL;
}

const char *environment_variable(const Project *project, const char *name) {
    const char *value = getenv(name);
    return value ? value : json_string_value(json_object_get(project->variables, name));
}

const char *environment_endpoint(Arena *arena, const Project *project, const char *alias, Error *error) {
    const json_t *endpoint = json_object_get(json_at(project->nodes, "rpc_endpoints"), alias);
    const char *url = json_is_object(endpoint) ? json_string_at(endpoint, "endpoint") : json_string_value(endpoint);
    if (url) return expand(arena, url, project->variables, error);
    if (strstr(alias, "://")) return alias;
    error_format(error, "it is neither a URL nor an alias in foundry.toml's [rpc_endpoints]");
    return NULL;
}

#include "project/solidity/remappings.h"

#include "base/file.h"
#include "base/log.h"
#include "project/foundry/toml_strings.h"

enum { DEPENDENCY_DEPTH_LIMIT = 3 };

#define BLANKS " \t\r\n"

// Where a dependency keeps its sources.
static const char *const source_folders[] = {"src/", "contracts/", ""};

// Adds "[context:]prefix=target", whose paths are relative to the folder.
static void add_rule(Arena *arena, Remappings *remappings, const char *folder, unsigned depth, char *rule) {
    char *equals = strchr(rule, '=');
    if (!equals || rule[0] == '#') return;
    *equals = '\0';
    char *colon = strchr(rule, ':');
    if (colon && string_starts_with(colon, "://")) colon = NULL;
    if (colon) *colon = '\0';
    const char *prefix = colon ? colon + 1 : rule, *target = path_join(arena, folder, equals + 1);
    if (string_ends_with(prefix, "/")) target = path_join(arena, target, "");
    const char *context = colon && rule[0] ? path_join(arena, folder, rule) : "";
    vector_push(&remappings->rules, (Remapping){context, prefix, target, depth});
}

void remappings_add(Arena *arena, Remappings *remappings, const char *folder, const char *rule) {
    add_rule(arena, remappings, folder, 0, arena_string(arena, rule));
}

static const char *read_optional(Arena *arena, const char *folder, const char *name) {
    const char *path = path_join(arena, folder, name);
    if (!file_exists(path)) return "";
    Error error = {0};
    const char *text = file_read_text(arena, path, &error);
    if (!text) log_warning("%s", error_message(&error));
    error_free(&error);
    return text ? text : "";
}

static void read_remappings_txt(Arena *arena, Remappings *remappings, const char *folder, unsigned depth) {
    const char *text = read_optional(arena, folder, "remappings.txt");
    while (*(text += strspn(text, BLANKS))) {
        size_t length = strcspn(text, "\r\n"), trimmed = length;
        while (strchr(BLANKS, text[trimmed - 1])) trimmed--;
        add_rule(arena, remappings, folder, depth, arena_substring(arena, text, trimmed));
        text += length;
    }
}

// Reads each `remappings = [...]`. A single file compiles without forge, so forge is not asked.
static void read_foundry_toml(Arena *arena, Remappings *remappings, const char *folder, unsigned depth) {
    TomlStrings strings = toml_strings(arena, read_optional(arena, folder, "foundry.toml"));
    FOR_EACH (string, &strings)
        if (string_equal(*vector_last(&string->keys), "remappings"))
            add_rule(arena, remappings, folder, depth, arena_string(arena, string->value));
}

static void read_project(Arena *arena, Remappings *remappings, const char *folder, unsigned depth) {
    read_remappings_txt(arena, remappings, folder, depth);
    read_foundry_toml(arena, remappings, folder, depth);
    if (depth == DEPENDENCY_DEPTH_LIMIT) return;
    const char *lib = path_join(arena, folder, "lib");
    Strings names = file_list(arena, lib);
    FOR_EACH (name, &names) {
        for (size_t i = 0; i < COUNT_OF(source_folders); i++)
            vector_push(&remappings->rules,
                        (Remapping){"", arena_printf(arena, "%s/", *name),
                                    arena_printf(arena, "%s/%s/%s", lib, *name, source_folders[i]), depth + 1});
        read_project(arena, remappings, path_join(arena, lib, *name), depth + 1);
    }
}

static int by_precedence(const void *left, const void *right) {
    const Remapping *a = left, *b = right;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    if (strlen(a->context) != strlen(b->context)) return strlen(a->context) > strlen(b->context) ? -1 : 1;
    return (strlen(a->prefix) < strlen(b->prefix)) - (strlen(a->prefix) > strlen(b->prefix));
}

Remappings remappings_read(Arena *arena, const char *folder, Strings given) {
    Remappings remappings = {.root = folder};
    FOR_EACH (rule, &given) remappings_add(arena, &remappings, folder, *rule);
    for (;; folder = path_folder(arena, folder)) {
        if (file_exists(path_join(arena, folder, "foundry.toml")) ||
            file_exists(path_join(arena, folder, "remappings.txt"))) {
            remappings.root = folder;
            remappings.has_project = true;
            read_project(arena, &remappings, folder, 0);
            return remappings;
        }
        if (string_equal(folder, "/")) return remappings;
    }
}

static const char *existing(Arena *arena, const char *path) {
    return file_exists(path) && !file_is_folder(path) ? path_absolute(arena, path) : NULL;
}

static const char *resolve_by_rule(Arena *arena, const Remappings *remappings, const char *importer,
                                   const char *import) {
    const Remapping *best = NULL;
    const char *found = NULL;
    FOR_EACH (rule, &remappings->rules) {
        if (!string_starts_with(importer, rule->context) || !string_starts_with(import, rule->prefix)) continue;
        if (best && by_precedence(rule, best) >= 0) continue;
        const char *path = existing(arena, arena_printf(arena, "%s%s", rule->target, import + strlen(rule->prefix)));
        if (!path) continue;
        best = rule;
        found = path;
    }
    return found;
}

static const char *resolve_in(Arena *arena, const char *folder, const char *import) {
    const char *found = existing(arena, path_join(arena, folder, import));
    if (!found) found = existing(arena, arena_printf(arena, "%s/node_modules/%s", folder, import));
    int package = (int)strcspn(import, "/");
    for (size_t i = 0; !found && import[package] && i < COUNT_OF(source_folders); i++)
        found = existing(arena, arena_printf(arena, "%s/lib/%.*s/%s%s", folder, package, import, source_folders[i],
                                             import + package));
    return found;
}

static const char *resolve_upward(Arena *arena, const char *folder, const char *import) {
    for (;; folder = path_folder(arena, folder)) {
        const char *found = resolve_in(arena, folder, import);
        if (found || string_equal(folder, "/")) return found;
    }
}

const char *remappings_resolve(Arena *arena, const Remappings *remappings, const char *importer, const char *import) {
    const char *folder = path_folder(arena, importer);
    if (import_is_relative(import)) return existing(arena, path_join(arena, folder, import));
    const char *found = resolve_by_rule(arena, remappings, importer, import);
    if (!found) found = existing(arena, path_join(arena, remappings->root, import));
    if (!found) found = resolve_upward(arena, folder, import);
    return found ? found : resolve_upward(arena, remappings->root, import);
}

void remappings_free(Remappings *remappings) {
    vector_free(&remappings->rules);
}

static char *without_last_segment(char *name, const char *end) {
    char *slash = string_last_within(name, '/', (size_t)(end - name));
    return slash ? slash : name;
}

const char *import_unit_name(Arena *arena, const char *importer, const char *import) {
    if (!import_is_relative(import)) return import;
    char *name = arena_take(arena, strlen(importer) + strlen(import) + 2);
    char *end = without_last_segment(name, stpcpy(name, importer));
    for (size_t length; *import; import += length + strspn(import + length, "/")) {
        length = strcspn(import, "/");
        if (length == 2 && string_starts_with(import, "..")) {
            end = without_last_segment(name, end);
        } else if (length != 1 || *import != '.') {
            if (end > name && end[-1] != '/') *end++ = '/';
            end = bytes_put(end, import, length);
        }
    }
    *end = '\0';
    return name;
}

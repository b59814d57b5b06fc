// Foundry's settings for one function: the project's, under `forge-config:` comments.
#include <ctype.h>

#include "base/toml.h"
#include "config/foundry_settings.h"
#include "project/foundry/forge.h"
#include "project/solidity/outline.h"

#define MARK "forge-config:"
#define HARDHAT_MARK "hardhat-config:"

static json_t *number_of(const char *digits) {
    return json_real(strtod(digits, NULL));
}

static json_t *parse_array(Arena *arena, const char *text) {
    const char *end = strstr(text, "*/"),
               *line = arena_printf(arena, "value = %.*s", end ? (int)(end - text) : -1, text);
    char fault[TOML_FAULT_SIZE];
    json_t *table = toml_parse(line, strlen(line), &(TomlMakers){number_of, json_real}, fault);
    json_t *array = table ? json_incref(json_at(table, "value")) : json_string(text);
    json_decref(table);
    return array;
}

// TOML's booleans, integers, strings and arrays. Anything else stays text.
static json_t *parse_value(Arena *arena, const char *text) {
    if (*text == '[') return parse_array(arena, text);
    if (*text == '"' || *text == '\'') return json_stringn(text + 1, strcspn(text + 1, "\"'"));
    char *bare = arena_substring(arena, text, strcspn(text, " \t*#")), *end = bare;
    if (string_equal(bare, "true") || string_equal(bare, "false")) return json_boolean(*bare == 't');
    for (const char *next = bare; *next; next++)
        if (*next != '_') *end++ = *next;
    *end = '\0';
    Word word;
    bool is_small = word_parse(&word, bare) && word_bit_length(word) < 53;
    return is_small ? json_real((double)word_clamp(word)) : json_string(bare);
}

static void set_at(Arena *arena, json_t *table, const char *key, json_t *value) {
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1) {
        const char *name = arena_substring(arena, key, (size_t)(dot - key));
        if (!json_is_object(json_object_get(table, name))) json_object_set_new(table, name, json_object());
        table = json_object_get(table, name);
    }
    json_object_set_new(table, key, value);
}

// Adds the comment's lines of the form "forge-config: PROFILE.KEY = VALUE".
static bool read_comment(Arena *arena, json_t *profiles, const char *comment, Error *error) {
    for (const char *mark = comment; (mark = strstr(mark, MARK));) {
        mark += strlen(MARK);
        mark += strspn(mark, " \t");
        char *line = arena_substring(arena, mark, strcspn(mark, "\r\n")), *equals = strchr(line, '=');
        if (!equals) return FAIL(error, "expected PROFILE.KEY = VALUE, not %s", line);
        const char *value = equals + 1 + strspn(equals + 1, " \t");
        line[strcspn(line, " \t=")] = '\0';
        for (char *next = strchr(line, '.'); next && *next; next++)
            if (*next == '-') *next = '_';
        set_at(arena, profiles, line, parse_value(arena, value));
    }
    return true;
}

// Hardhat has a mark of its own too, lets the default profile go unnamed, and takes keys in camel case.
static const char *as_forge_writes(Arena *arena, const char *comment) {
    static const char *const keys[] = {"fuzz", "invariant", "isolate", "allow", "evm"};
    Text text = {0};
    for (const char *at = comment; *at; at++) {
        if (!string_starts_with(at, MARK) && !string_starts_with(at, HARDHAT_MARK)) continue;
        at = strchr(at, ':') + 1;
        at += strspn(at, " \t");
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz");
        bool has_profile = !strings_contain((Strings){keys, COUNT_OF(keys)}, arena_substring(arena, at, length));
        length = has_profile ? strcspn(at, ".\n") : 0;
        text_printf(&text, MARK "%s%.*s", has_profile ? "" : "default.", (int)length, at);
        for (at += length; !strchr("=\n", *at); at++)
            text_printf(&text, isupper((unsigned char)*at) ? "_%c" : "%c", tolower((unsigned char)*at));
        text_printf(&text, "%.*s\n", (int)strcspn(at, "\n"), at);
        at--;
    }
    return text_finish(&text, arena);
}

// forge makes the chain before it reads the comments.
static void drop_chain_settings(json_t *table) {
    static const char *const keys[] = {"chain_id",        "gas_limit",    "gas_price",
                                       "code_size_limit", "memory_limit", "initial_balance"};
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(table, next, key, value) if (string_starts_with(key, "block_") ||
                                                          strings_contain((Strings){keys, COUNT_OF(keys)}, key))
        json_object_del(table, key);
}

// Applies the comments on a function, or with a null name, on the contract.
static bool apply(Arena *arena, json_t *settings, const char *profile, DocComments comments, const char *function,
                  Error *error) {
    json_t *profiles = json_object();
    bool applied = true;
    FOR_EACH (comment, &comments)
        if (function && comment->function ? string_equal(function, comment->function) : function == comment->function)
            applied = applied && read_comment(arena, profiles, comment->text, error);
    for (int is_chosen = 0; is_chosen < 2; is_chosen++) {
        json_t *table = json_object_get(profiles, is_chosen ? profile : "default");
        drop_chain_settings(table);
        json_object_update_recursive(settings, table);
    }
    json_decref(profiles);
    return applied;
}

json_t *foundry_settings_for(Arena *arena, const Project *project, const Contract *contract,
                             const AbiFunction *function, Error *error) {

    const char *text = contract->source ? (const char *)contract->source->text.data : "";
    if (!contract->source || !strstr(text, project->is_hardhat_3 ? "-config:" : MARK))
        return json_incref((json_t *)project->forge_config) ?: json_object();
    json_t *settings = json_deep_copy(project->forge_config) ?: json_object();
    DocComments comments = outline_doc_comments(arena, text, contract->name);
    const char *profile =
        project->is_hardhat_3 ? project->request.profile ?: "default" : forge_profile(&project->request);
    FOR_EACH (comment, &comments)
        if (project->is_hardhat_3) ((DocComment *)comment)->text = as_forge_writes(arena, comment->text);
    if (apply(arena, settings, profile, comments, NULL, error) &&
        apply(arena, settings, profile, comments, function->name, error))
        return settings;
    json_decref(settings);
    error_prefix(error, "%s: a forge-config comment", contract->source->path);
    return NULL;
}

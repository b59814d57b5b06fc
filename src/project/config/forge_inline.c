// Foundry's settings for one contract: the project's, under `forge-config:` comments.
#include "base/vector.h"
#include "project/forge.h"
#include "project/outline.h"
#include "project/suites.h"

#define MARK "forge-config:"

typedef struct Reader {
    Arena *arena;
    const Project *project;
    const Contract *contract;
    DocComments comments;
} Reader;

// TOML's booleans, integers and strings. Anything else stays text.
static json_t *parse_value(Arena *arena, const char *text) {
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
static bool read_comment(const Reader *reader, json_t *profiles, const char *comment, Error *error) {
    for (const char *mark = comment; (mark = strstr(mark, MARK));) {
        mark += strlen(MARK);
        mark += strspn(mark, " \t");
        char *line = arena_substring(reader->arena, mark, strcspn(mark, "\r\n")), *equals = strchr(line, '=');
        if (!equals) return FAIL(error, "expected PROFILE.KEY = VALUE, not %s", line);
        const char *value = equals + 1 + strspn(equals + 1, " \t");
        line[strcspn(line, " \t=")] = '\0';
        for (char *next = strchr(line, '.'); next && *next; next++)
            if (*next == '-') *next = '_';
        set_at(reader->arena, profiles, line, parse_value(reader->arena, value));
    }
    return true;
}

static void warn_of(const Reader *reader, const char *place, Strings ignored) {
    FOR_EACH (line, &ignored) memo_warn(reader->project->memo, arena_printf(reader->arena, "%s: %s", place, *line));
}

// Applies the comments on a function, or with a null name, on the contract.
static bool apply(const Reader *reader, Settings *settings, const char *function, Error *error) {
    json_t *profiles = json_object();
    bool applied = true;
    FOR_EACH (comment, &reader->comments)
        if (function && comment->function ? string_equal(function, comment->function) : function == comment->function)
            applied = applied && read_comment(reader, profiles, comment->text, error);
    const char *names[] = {"default", forge_profile(&reader->project->request)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *config = json_object_get(profiles, names[i]);
        applied = applied && forge_apply(settings, config, error);
        if (config) warn_of(reader, reader->contract->source->path, forge_ignored(reader->arena, config));
    }
    json_decref(profiles);
    return applied || FAIL_WITHIN(error, "%s: a forge-config comment", reader->contract->source->path);
}

static bool is_invariant(const Settings *settings, const AbiFunction *function) {
    FOR_EACH (prefix, &settings->property_prefixes)
        if (string_starts_with(function->name, *prefix)) return true;
    return false;
}

static void take_most_demanding(Settings *all, const Settings *one) {
    all->depth = MAX(all->depth, one->depth);
    all->runs = MAX(all->runs, one->runs);
    all->timeout = MAX(all->timeout, one->timeout);
    all->max_time_delay = MAX(all->max_time_delay, one->max_time_delay);
    all->max_block_delay = MAX(all->max_block_delay, one->max_block_delay);
    all->fail_on_revert |= one->fail_on_revert;
}

bool suites_foundry_settings(Arena *arena, Settings *settings, const Project *project, const Contract *contract,
                             Error *error) {
    *settings = project->settings.dialect == DIALECT_FOUNDRY ? project->settings : settings_default(DIALECT_FOUNDRY);
    Reader reader = {.arena = arena, .project = project, .contract = contract};
    warn_of(&reader, "foundry.toml", project->ignored_settings);
    const char *text = contract->source ? (const char *)contract->source->text.data : "";
    if (!contract->source || !strstr(text, MARK)) return true;
    reader.comments = outline_doc_comments(arena, text, contract->name);
    if (!apply(&reader, settings, NULL, error)) return false;

    const Settings shared = *settings;
    size_t invariants = 0;
    uint64_t fuzz_runs = 0;
    bool expects_own_reverts = false;
    FOR_EACH (function, &contract->abi.functions) {
        Settings own = shared;
        if (!apply(&reader, &own, function->name, error)) return false;
        if (string_starts_with(function->name, "test") && !string_ends_with(function->signature, "()"))
            fuzz_runs = MAX(fuzz_runs, own.fuzz_runs);
        expects_own_reverts |= own.expects_own_reverts;
        if (!is_invariant(&shared, function)) continue;
        if (!invariants++) *settings = own;
        take_most_demanding(settings, &own);
    }
    settings->expects_own_reverts = expects_own_reverts;
    settings->fuzz_runs = fuzz_runs ? fuzz_runs : shared.fuzz_runs;
    return true;
}

#include "project/foundry/selection.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/file.h"
#include "project/config_name.h"
#include "project/load/loader.h"
#include "project/load/tree.h"
#include "project/solidity/lexer.h"
#include "project/solidity/remappings.h"

typedef struct Unit Unit;
struct Unit {
    const char *path; // by which forge meets it
    const char *real_path, *text;
    Outline outline;
    Unit **imports; // null for one that is not found
    bool is_in_src, is_chosen, is_needed;
};

typedef struct Selector {
    Arena *arena;
    const Project *project;
    const char *root;
    const json_t *config;
    const char *out; // the name of the folder for artifacts
    Remappings remappings;
    VECTOR(Unit *) units; // the project's own first
    size_t own_count, test_count;
    Map by_path, by_import;
    VECTOR(Unit *) needed;
    Map in_configs, in_code; // words that may name a contract or a file, by hash
    bool uses_names;         // some code asks for a contract by its name
    bool meets_code;         // that it did not create, and that only the project's contracts can identify
    bool needs_whole;
} Selector;

static Unit *unit_at(Selector *s, const char *path, const char *real_path) {
    MapValue *known = map_at(&s->by_path, hash_string(real_path));
    if (known->pointer) return known->pointer;
    Unit *unit = known->pointer = ARENA_NEW(s->arena, Unit);
    const char *text = string_ends_with(path, ".sol") ? file_peek_text(s->arena, path) : NULL;
    *unit = (Unit){path, real_path, text ?: "", .outline = outline_read(s->arena, text ?: "")};
    vector_push(&s->units, unit);
    return unit;
}

static void add_folder(Selector *s, const char *key) {
    const char *name = json_string_at(s->config, key);
    Strings paths =
        name ? all_files_under(s->arena, path_absolute(s->arena, path_join(s->arena, s->root, name))) : (Strings){0};
    FOR_EACH (path, &paths)
        if (string_ends_with(*path, ".sol") || string_ends_with(*path, ".vy") || string_ends_with(*path, ".yul"))
            unit_at(s, *path, path_absolute(s->arena, *path))->is_in_src |= string_equal(key, "src");
}

static Unit *resolve(Selector *s, const char *folder, const Unit *importer, const char *import) {
    MapValue *known = map_at(&s->by_import, hash_mix(hash_string(folder), hash_string(import)));
    const char *path = known->pointer ? NULL : remappings_resolve(s->arena, &s->remappings, importer->path, import);
    if (path) known->pointer = unit_at(s, path, path);
    return known->pointer;
}

static void read_units(Selector *s) {
    size_t index;
    const json_t *rule;
    json_array_foreach(json_at(s->config, "remappings"), index, rule) {
        remappings_add(s->arena, &s->remappings, s->root, json_string_value(rule) ?: "");
    }
    add_folder(s, "src");
    add_folder(s, "test");
    s->test_count = s->units.count;
    add_folder(s, "script");
    if (s->project->request.within) unit_at(s, s->project->path, s->project->path);
    s->own_count = s->units.count;
    for (size_t i = 0; i < MIN(s->units.count, SOURCE_COUNT_LIMIT); i++) {
        Unit *unit = s->units.items[i];
        const char *folder = path_folder(s->arena, unit->path);
        unit->imports = ARENA_ARRAY(s->arena, Unit *, unit->outline.imports.count);
        for (size_t j = 0; j < unit->outline.imports.count; j++)
            unit->imports[j] = resolve(s, folder, unit, unit->outline.imports.items[j].path);
    }
    s->needs_whole = s->units.count > SOURCE_COUNT_LIMIT;
}

static void need(Selector *s, Unit *unit) {
    s->needs_whole |= !unit;
    if (!unit || unit->is_needed) return;
    unit->is_needed = true;
    vector_push(&s->needed, unit);
}

static void choose(Selector *s, Unit *unit) {
    unit->is_chosen = true;
    need(s, unit);
}

static void add_words(Map *words, Token text) {
    for (size_t start = 0, end; start < text.length; start = end + 1) {
        for (end = start; end < text.length && is_in_identifier(text.start[end]);) end++;
        if (end > start) map_add(words, hash_bytes(text.start + start, end - start));
    }
}

static bool starts_with_any(Token token, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (**prefixes == *token.start && string_starts_with(token.start, *prefixes)) return true;
    return false;
}

// The cheatcodes and forge-std's helpers that take a contract's name, or give one for its code.
static const char *const BY_NAME[] = {"getCode",         "getDeployedCode", "deployCode",  "targetArtifact",
                                      "excludeArtifact", "targetInterface", "getArtifact", NULL};

static const char *const FOREIGN_CODE[] = {"createFork", "createSelectFork", "loadAllocs", "broadcastRaw", "ffi", NULL};

static bool holds(Token token, const char *text) {
    return memmem(token.start, token.length, text, strlen(text));
}

// True if the folder for artifacts is a part of the path in the string.
static bool names_artifacts(const Selector *s, Token string) {
    size_t length = strlen(s->out);
    const char *end = string.start + string.length;
    for (const char *at = string.start + 1; length && (at = memmem(at, (size_t)(end - at), s->out, length)); at++)
        if ((at[-1] == '/' || is_quote(at[-1])) && (at[length] == '/' || is_quote(at[length]))) return true;
    return false;
}

static void read_string(Selector *s, Token string) {
    if (!memchr(string.start, ' ', string.length)) add_words(&s->in_code, string);
    bool is_signature = starts_with_any((Token){string.start + 1, 0}, BY_NAME);
    s->needs_whole |= is_signature || names_artifacts(s, string);
    s->meets_code |= holds(string, "60806040"); // as solc's code starts
}

static bool is_literal_call(Token name) {
    Token open = token_after(name), first = token_after(open), after = token_after(first);
    return token_is(open, "(") && is_quote(*first.start) && (token_is(after, ",") || token_is(after, ")"));
}

// forge-std only passes on the names that it is given.
static void read_needs(Selector *s, const Unit *unit) {
    for (size_t i = 0; i < unit->outline.imports.count; i++) need(s, unit->imports[i]);
    if (!unit->is_chosen && strstr(unit->path, "/forge-std") && !strstr(s->root, "/forge-std")) return;
    bool is_in_import = false;
    for (Token previous = {unit->text, 0}, token; (token = token_after(previous)).length; previous = token) {
        is_in_import = is_in_import ? *token.start != ';' : *token.start == 'i' && token_is(token, "import");
        if (is_quote(*token.start) && !is_in_import) read_string(s, token);
        if (!islower((unsigned char)*token.start)) continue;
        if (starts_with_any(token, FOREIGN_CODE)) s->meets_code |= !token_is(previous, "function");
        if (!starts_with_any(token, BY_NAME)) continue;
        // A suite may define targetArtifacts() itself, and build the names there.
        bool is_declared = token_is(previous, "function") && (*token.start == 'g' || *token.start == 'd');
        s->uses_names |= !is_declared;
        s->needs_whole |= !is_declared && !is_literal_call(token);
    }
}

// By a contract's name, or by every word of the file's, so that "Pool" does not bring in Pool.Fees.t.sol.
static bool is_named(const Map *words, const Unit *unit) {
    FOR_EACH (declaration, &unit->outline.declarations)
        if (map_find(words, hash_string(declaration->name))) return true;
    const char *name = path_name(unit->path), *extension = strrchr(name, '.') ?: name + strlen(name);
    for (const char *word = name, *end; word < extension; word = end + 1) {
        for (end = word; is_in_identifier(*end);) end++;
        if (end > word && !map_find(words, hash_bytes(word, (size_t)(end - word)))) return false;
    }
    return true;
}

// Such a file may not compile in this profile, so it is built only if it is named outright or imported.
static bool is_skipped(const Selector *s, const Unit *unit) {
    size_t index;
    const json_t *pattern;
    json_array_foreach(json_at(s->config, "skip"), index, pattern) {
        const char *glob = json_string_value(pattern) ?: "";
        if (!fnmatch(glob, unit->path, 0) || !fnmatch(glob, path_within(s->arena, s->root, unit->path), 0)) return true;
    }
    return false;
}

static bool may_be_asked_for(const Selector *s, const Unit *unit) {
    return is_named(&s->in_configs, unit) || (s->uses_names && is_named(&s->in_code, unit)) ||
           (s->meets_code && unit->is_in_src);
}

static void follow_needs(Selector *s) {
    for (size_t done = 0; done < s->needed.count && !s->needs_whole;) {
        while (done < s->needed.count) read_needs(s, s->needed.items[done++]);
        FOR_EACH (unit, &s->units)
            if (!(*unit)->is_needed && may_be_asked_for(s, *unit) && !is_skipped(s, *unit)) choose(s, *unit);
    }
}

// Echidna's and Medusa's configurations name contracts to deploy, and may name a chain to fork.
static void read_config(Selector *s, const char *path) {
    const char *text = file_peek_text(s->arena, path) ?: "";
    for (const char *at = text; *at;) {
        Token phrase = {at, strcspn(at, " \t\n\"',")};
        if (!holds(phrase, "/=")) add_words(&s->in_configs, phrase); // a remapping names folders
        at += phrase.length ?: 1;
    }
    s->meets_code |= strstr(text, "://") || strstr(text, "60806040");
}

static bool may_be_config(const char *name) {
    return name_could_be_config(name) || string_equal(name, "config.yaml") || string_equal(name, "config.yml");
}

static bool read_configs_in(Selector *s, const char *folder) {
    Strings names = file_list(s->arena, folder);
    bool found = false;
    FOR_EACH (name, &names) {
        if (may_be_config(*name)) read_config(s, path_join(s->arena, folder, *name));
        found |= may_be_config(*name);
    }
    return found;
}

static bool has_configs(Selector *s) {
    static const char *const usual[] = {"", "test", "tests", "config", "configs"};
    bool found = false;
    Map seen = {0};
    for (size_t i = 0; i < COUNT_OF(usual); i++) found |= read_configs_in(s, path_join(s->arena, s->root, usual[i]));
    for (size_t i = 0; i < s->test_count; i++)
        for (const char *folder = path_folder(s->arena, s->units.items[i]->path);
             strlen(folder) > strlen(s->root) && map_add(&seen, hash_string(folder));
             folder = path_folder(s->arena, folder))
            found |= read_configs_in(s, folder);
    map_free(&seen);
    return found;
}

static void choose_file(Selector *s, const char *path) {
    for (size_t i = 0; i < s->own_count; i++)
        if (string_equal(s->units.items[i]->real_path, path)) choose(s, s->units.items[i]);
    read_configs_in(s, path_folder(s->arena, path));
}

static void choose_contract(Selector *s, const char *name) {
    if (strrchr(name, ':')) name = strrchr(name, ':') + 1;
    FOR_EACH (unit, &s->units)
        FOR_EACH (declaration, &(*unit)->outline.declarations)
            if (string_equal(declaration->name, name)) choose(s, *unit);
    // Which configuration is a contract's depends on how well it fits all the others.
    s->needs_whole |= !s->project->request.config && has_configs(s);
}

static void choose_tests(Selector *s, TestFilter filter) {
    for (size_t i = 0; i < s->test_count; i++) {
        Unit *unit = s->units.items[i];
        const char *name = path_within(s->arena, s->root, unit->path);
        FOR_EACH (declaration, &unit->outline.declarations)
            if (declaration->kind == CONTRACT_CONCRETE &&
                filter.admits(filter.context, s->config, name, declaration->name))
                choose(s, unit);
    }
}

static Selection list_chosen(const Selector *s) {
    const char **files = ARENA_ARRAY(s->arena, const char *, s->needed.count);
    Selection selection = {.files = {files, 0}};
    FOR_EACH (unit, &s->units) {
        if ((*unit)->is_chosen) files[selection.files.count++] = (*unit)->path;
        FOR_EACH (declaration, &(*unit)->outline.declarations)
            map_at(&selection.declared, hash_string(declaration->name))->number++;
    }
    return selection;
}

Selection foundry_select(Arena *arena, const Project *project, const char *root, const json_t *config) {
    const ProjectRequest *request = &project->request;
    if (request->addresses.count ||
        (project->is_folder && !request->contract && !request->tests.admits && !request->options.file))
        return (Selection){0};
    Selector s = {arena, project, root, config, .remappings = {.root = root}};
    s.out = path_name(path_absolute(arena, path_join(arena, root, json_string_at(config, "out") ?: "out")));
    s.meets_code = request->chain.request.url || json_string_at(config, "eth_rpc_url") || getenv("ECHIDNA_RPC_URL");
    read_units(&s);
    if (request->config) read_config(&s, request->config);
    if (!project->is_folder)
        choose_file(&s, project->path);
    else if (request->contract)
        choose_contract(&s, request->contract);
    else if (request->options.file)
        choose_file(&s, request->options.file);
    else
        choose_tests(&s, request->tests);
    follow_needs(&s);
    // forge's whole build would not have a file that lies elsewhere.
    for (size_t i = 0; request->within && s.needs_whole && i < s.own_count; i++)
        if (!is_skipped(&s, s.units.items[i])) choose(&s, s.units.items[i]);
    Selection selection = (s.needs_whole && !request->within) || !s.needed.count ? (Selection){0} : list_chosen(&s);
    remappings_free(&s.remappings);
    vector_free(&s.units);
    vector_free(&s.needed);
    map_free(&s.by_path);
    map_free(&s.by_import);
    map_free(&s.in_configs);
    map_free(&s.in_code);
    return selection;
}

#include "sandbox/cheats/data/structs.h"

#include "project/solidity/lexer.h"
#include "sandbox/cheats/data/document.h"

// Moves from the opening brace to the closing one.
static json_t *read_fields(Token *token) {
    json_t *fields = json_object();
    Text type = {0};
    bool is_left_out = false;
    for (Token last = {0}; (*token = token_after(*token)).length && !token_is(*token, "}");) {
        if (token_is(*token, ";")) {
            if (!is_left_out && last.length)
                json_object_setn_new(fields, last.start, last.length, document_new_string(text_bytes(&type)));
            text_clear(&type);
            last = (Token){0};
            is_left_out = false;
            continue;
        }
        if (last.length && !token_is(last, "payable")) text_append(&type, last.start, last.length);
        is_left_out |= token_is(*token, "mapping") || token_is(*token, "function");
        last = *token;
    }
    text_free(&type);
    return fields;
}

static void read_source(Arena *arena, json_t *structs, const char *text) {
    Token contract = {0};
    long depth = 0;
    for (Token token = token_after((Token){text, 0}); token.length; token = token_after(token)) {
        depth += token_is(token, "{") - token_is(token, "}");
        if (!depth && (token_is(token, "contract") || token_is(token, "interface") || token_is(token, "library")))
            contract = token_after(token);
        if (!token_is(token, "struct")) continue;
        Token name = token_after(token);
        if (!token_is(token_after(name), "{")) continue;
        token = token_after(name);
        const char *whole =
            arena_printf(arena, "%.*s%s%.*s", depth ? (int)contract.length : 0, contract.length ? contract.start : "",
                         depth ? "." : "", (int)name.length, name.start);
        json_t *fields = read_fields(&token);
        if (json_object_size(fields) && !json_object_get(structs, whole)) json_object_set(structs, whole, fields);
        json_decref(fields);
    }
}

static const char *key_of_fields(Arena *arena, const json_t *object) {
    Text text = {0};
    Strings keys = document_sorted_keys(arena, object);
    FOR_EACH (key, &keys) text_printf(&text, "%zu:%s", strlen(*key), *key);
    return text_finish(&text, arena);
}

static void add_to_list(json_t *lists, const char *key, json_t *value) {
    if (!json_object_get(lists, key)) json_object_set_new(lists, key, json_array());
    json_array_append(json_object_get(lists, key), value);
}

// The structs by their whole names, and lists of them by their own names and by their fields.
static json_t *make_index(const void *context, Error *error UNUSED) {
    const Project *project = context;
    Arena arena = {0};
    json_t *whole = json_object(), *own = json_object(), *fields = json_object();
    FOR_EACH (source, &project->sources) {
        const char *text = (const char *)(*source)->text.data;
        if (text && strstr(text, "struct")) read_source(&arena, whole, text);
    }
    Strings names = document_sorted_keys(&arena, whole);
    FOR_EACH (name, &names) {
        json_t *one = json_object_get(whole, *name);
        if (strchr(*name, '.')) add_to_list(own, strchr(*name, '.') + 1, one);
        add_to_list(fields, key_of_fields(&arena, one), one);
    }
    arena_free(&arena);
    return json_pack("{s:o, s:o, s:o}", "whole", whole, "own", own, "fields", fields);
}

static const json_t *look_up(const Project *project, const char *table, const char *key) {
    const json_t *index = memo_make(project->memo, "the structs of the sources", make_index, project, NULL);
    return json_object_get(json_object_get(index, table), key);
}

bool structs_find(const Project *project, const json_t **found, const char *name, Error *error) {
    if ((*found = look_up(project, "whole", name))) return true;
    const json_t *namesakes = look_up(project, "own", name);
    *found = json_array_get(namesakes, 0);
    return json_array_size(namesakes) < 2 ||
           FAIL(error, "there are several structs with the same name. Use `<contract_name>.%s` instead.", name);
}

const json_t *structs_like(Arena *arena, const Project *project, const json_t *object) {
    return look_up(project, "fields", key_of_fields(arena, object));
}

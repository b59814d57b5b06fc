#include "sandbox/cheats/files/variables.h"

#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/maps.h"

#define VARIABLES "variables" // from a name to its value, with its NUL

// Null if it is not set.
static const char *cheat_variable(const Cheat *cheat, const char *name) {
    Bytes value;
    if (cheat_map_get(cheat->sandbox, VARIABLES, bytes_of_string(name), &value)) return (const char *)value.data;
    return environment_variable(cheat_project(cheat), name);
}

const char *const *cheat_settings(const Cheat *cheat) {
    Arena *arena = cheat_arena(cheat);
    VECTOR(const char *) settings = {0};
    FOR_EACH_ENTRY (entry, cheat->sandbox, VARIABLES)
        vector_push(&settings, arena_printf(arena, "%.*s=%s", (int)entry.key.size, entry.key.data, entry.value.data));
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)cheat_project(cheat)->variables, name, value) {
        if (!cheat_map_get(cheat->sandbox, VARIABLES, bytes_of_string(name), NULL))
            vector_push(&settings, arena_printf(arena, "%s=%s", name, cheat_variable(cheat, name)));
    }
    vector_push(&settings, NULL);
    const char *const *copy = ARENA_COPY_ITEMS(arena, settings);
    vector_free(&settings);
    return copy;
}

static const char *look_up(const void *cheat, const char *name) {
    return cheat_variable(cheat, name);
}

Variables cheat_variables(const Cheat *cheat) {
    return (Variables){look_up, cheat};
}

static Status set_variable(const Cheat *cheat) {
    Bytes name = cheat_text(cheat, 0), value = cheat_text(cheat, 1);
    if (!name.size) return cheat_fail(cheat, "environment variable key can't be empty");
    if (memchr(name.data, '=', name.size))
        return cheat_fail(cheat, "environment variable key can't contain equal sign `=`");
    bool name_has_nul = memchr(name.data, '\0', name.size);
    if (name_has_nul || memchr(value.data, '\0', value.size))
        return cheat_fail(cheat, "environment variable %s can't contain NUL character `\\0`",
                          name_has_nul ? "key" : "value");
    cheat_map_set(cheat->sandbox, VARIABLES, name, (Bytes){value.data, value.size + 1});
    return STATUS_SUCCESS;
}

static Status resolve_variables(const Cheat *cheat) {
    const char *text = environment_expand(cheat_arena(cheat), (const char *)cheat_text(cheat, 0).data,
                                          cheat_variables(cheat), cheat_fault(cheat));
    if (text) return cheat_return_string(cheat, text);
    return cheat_fail(cheat, "failed to resolve env var: %s", error_message(cheat_fault(cheat)));
}

// As the row's output. For an array, the second argument is the delimiter. A failure never shows the variable's value,
// which may be a secret.
static bool read_value(const Cheat *cheat, AbiValue *value) {
    Arena *arena = cheat_arena(cheat);
    Error *error = cheat_fault(cheat);
    const char *name = cheat_string(cheat, 0), *found = cheat_variable(cheat, name);
    if (!found) return FAIL(error, "environment variable %s not found", cheat_quoted(cheat, 0));
    Bytes text = unicode_repaired(arena, bytes_of_string(found));
    const char *alias = arena_printf(arena, "$%s", name);
    const AbiType *type = cheat->abi->outputs->items;
    if (type->kind != ABI_ARRAY) return coerce_text(arena, value, type, text, alias, error);
    Splitter splitter = {.rest = text, .separator = cheat_text(cheat, 1)};
    AbiValues items = {0};
    bool is_read = true;
    for (Bytes part; is_read && splitter_next(&splitter, &part) && (unicode_trim(part).size || items.count);)
        is_read = coerce_text(arena, vector_add(&items), type->items, unicode_repaired(arena, unicode_trim(part)),
                              alias, error);
    *value = (AbiValue){.items = ARENA_COPY_ITEMS(arena, items), .count = items.count};
    vector_free(&items);
    return is_read;
}

static Status read_variable(const Cheat *cheat) {
    AbiValue value;
    return read_value(cheat, &value) ? cheat_return(cheat, &value) : cheat_fail_with_fault(cheat);
}

static Status read_variable_or(const Cheat *cheat) {
    AbiValue value;
    if (!read_value(cheat, &value)) value = cheat_values(cheat)[cheat_argument_count(cheat) - 1];
    return cheat_return(cheat, &value);
}

static Status variable_exists(const Cheat *cheat) {
    return cheat_return_word(cheat, word_of(cheat_variable(cheat, cheat_string(cheat, 0)) != NULL));
}

// clang-format off
#define TYPE_ROWS(Name, type)                                      \
    {"env" Name "(string)(" type ")", read_variable, 0},           \
    {"env" Name "(string,string)(" type "[])", read_variable, 0},  \
    {"envOr(string," type ")(" type ")", read_variable_or, 0},     \
    {"envOr(string,string," type "[])(" type "[])", read_variable_or, 0}
// clang-format on

const CheatRow VARIABLE_CHEATS[] = {
    CHEAT_TYPES(TYPE_ROWS),
    TYPE_ROWS("String", "string"),
    {"envExists(string)(bool)", variable_exists, 0},
    {"setEnv(string,string)", set_variable, 0},
    {"resolveEnv(string)(string)", resolve_variables, 0},
    {0},
};

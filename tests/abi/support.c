#include "support.h"

const AbiType *type_from(Arena *arena, const char *text) {
    Error error = {0};
    const AbiType *type = abi_type_parse(arena, text, &error);
    assert_string_equal(error_message(&error), "");
    return type;
}

json_t *json_from(const char *text) {
    Arena arena = {0};
    char *copy = arena_string(&arena, text);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    json_t *json = json_loads(copy, JSON_ALLOW_NUL, NULL);
    assert_non_null(json);
    arena_free(&arena);
    return json;
}

Abi abi_from(Arena *arena, const char *text) {
    json_t *entries = json_from(text);
    Error error = {0};
    Abi abi;
    if (!abi_parse(arena, &abi, entries, &error)) fail_msg("%s", error_message(&error));
    json_decref(entries);
    return abi;
}

static Bytes item_from(Arena *arena, const char *item) {
    uint8_t *word = arena_alloc(arena, WORD_SIZE + 1);
    Bytes bytes = {word, WORD_SIZE};
    Word number;
    if (item[0] == '#') {
        assert_true(bytes_from_hex(arena, &bytes, item + 1));
    } else if (item[0] == '\'') {
        strncpy((char *)word, item + 1, WORD_SIZE);
    } else {
        assert_true(word_parse(&number, item + (item[0] == '-')));
        word_store(word, item[0] == '-' ? word_negate(number) : number);
    }
    return bytes;
}

Bytes data_from(Arena *arena, const char *items) {
    Bytes data = {0};
    for (char *rest = arena_string(arena, items); rest && *rest;)
        data = bytes_join(arena, data, item_from(arena, strsep(&rest, " ")));
    return data;
}

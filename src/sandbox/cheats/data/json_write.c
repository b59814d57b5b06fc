// Building JSON objects, and writing them to files as JSON or TOML.
#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/data/json_abi.h"
#include "sandbox/cheats/data/toml_print.h"
#include "sandbox/cheats/files/access.h"
#include "sandbox/cheats/maps.h"

#define OBJECTS "serialized" // from an object's name to its JSON

// Sets a member of the object that the first argument names, and returns the object. Takes over the value.
static Status serialize_member(const Cheat *cheat, json_t *value) {
    Arena *arena = cheat_arena(cheat);
    Bytes name = cheat_text(cheat, 0), stored = bytes_of_string("{}");
    cheat_map_get(cheat->sandbox, OBJECTS, name, &stored);
    json_t *object =
        cheat_hold(cheat, document_parse(unicode_repaired(arena, stored), NOTATION_JSON, cheat_fault(cheat)));
    if (json_object_set_new(object, (const char *)cheat_text(cheat, 1).data, value))
        return cheat_fail_with_fault(cheat);
    document_sort(arena, object);
    Text text = {0};
    document_print(&text, object, false);
    cheat_map_set(cheat->sandbox, OBJECTS, name, text_bytes(&text));
    return cheat_return_text(cheat, &text);
}

static Status serialize(const Cheat *cheat) {
    return serialize_member(cheat, json_abi_write(cheat_arena(cheat), &cheat_values(cheat)[2]));
}

static Status serialize_hex(const Cheat *cheat) {
    return serialize_member(cheat, json_string(word_hex(cheat_word(cheat, 2), 1).text));
}

static Status serialize_object(const Cheat *cheat) {
    Bytes text = cheat_text(cheat, 1);
    const json_t *object = cheat_hold(cheat, document_parse(text, NOTATION_JSON, cheat_fault(cheat)));
    if (!object) return cheat_fail_with_fault(cheat);
    if (!json_is_object(object)) return cheat_fail(cheat, "invalid type: expected a map");
    cheat_map_set(cheat->sandbox, OBJECTS, cheat_text(cheat, 0), text);
    return cheat_return_bytes(cheat, text);
}

// The last two arguments are a type's description and a value's encoding.
static Status serialize_described(const Cheat *cheat) {
    Arena *arena = cheat_arena(cheat);
    size_t last = cheat_argument_count(cheat) - 1;
    const char *description = (const char *)cheat_text(cheat, last - 1).data;
    const AbiType *type = json_abi_type(arena, cheat_project(cheat), description, cheat_fault(cheat));
    if (!type) return cheat_fail_with_fault(cheat);
    AbiValue value;
    if (!json_abi_decode(arena, &value, type, cheat_bytes(cheat, last)))
        return cheat_fail(cheat, "ABI decoding failed: buffer overrun while deserializing");
    json_t *json = json_abi_write(arena, &value);
    if (last > 1) return serialize_member(cheat, json);
    Text text = {0};
    document_print(&text, cheat_hold(cheat, json), false);
    return cheat_return_text(cheat, &text);
}

// Sets "a.b.c" to the first argument, making the objects on the way. False after failing the cheatcode.
static bool set_at_path(const Cheat *cheat, json_t *object, char *path) {
    if (string_starts_with(path, "$.")) path += 2;
    char *rest;
    const char *key = strtok_r(path, ".", &rest);
    if (!key) return CHEAT_FAIL(cheat, "'valueKey' cannot be empty or just '$'");
    size_t depth = 0;
    for (const char *next; (next = strtok_r(NULL, ".", &rest)); key = next) {
        if (!json_is_object(object)) return CHEAT_FAIL(cheat, "path segment '%s' does not resolve to an object.", key);
        if (++depth > JSON_DEPTH_LIMIT) return CHEAT_FAIL(cheat, "the key nests deeper than assay allows");
        if (!json_object_get(object, key)) json_object_set_new(object, key, json_object());
        object = json_object_get(object, key);
    }
    if (!json_is_object(object)) return CHEAT_FAIL(cheat, "final destination is not an object, cannot insert key.");
    json_object_set_new(object, key, document_parse_or_quote(cheat_text(cheat, 0)));
    return true;
}

// The file's document, with the value at the third argument's path. Null after failing the cheatcode.
static const json_t *edited_document(const Cheat *cheat) {
    const char *path = access_path(cheat, cheat_bytes(cheat, 1), ACCESS_READ);
    if (!path) return NULL;
    Bytes text = bytes_of_string(cheat->variant == NOTATION_TOML ? "" : "{}");
    if (view_inspect(cheat, path).kind != FILE_ABSENT && !access_read_text(cheat, &text, path)) return NULL;
    json_t *document =
        cheat_hold(cheat, cheat->variant == NOTATION_TOML ? document_parse(text, NOTATION_TOML, cheat_fault(cheat))
                                                          : document_parse_or_quote(text));
    if (!document) cheat_fail(cheat, "failed parsing TOML: %s", error_message(cheat_fault(cheat)));
    return document && set_at_path(cheat, document, (char *)cheat_text(cheat, 2).data) ? document : NULL;
}

static Status write_document(const Cheat *cheat) {
    const json_t *document = cheat_argument_count(cheat) == 3
                                 ? edited_document(cheat)
                                 : cheat_hold(cheat, document_parse_or_quote(cheat_text(cheat, 0)));
    if (!document) return STATUS_REVERT;
    if (cheat->variant == NOTATION_TOML && !json_is_object(document))
        return cheat_fail(cheat, "failed to serialize TOML: unsupported rust type");
    const char *path = access_path(cheat, cheat_bytes(cheat, 1), ACCESS_REPLACE);
    if (!path) return STATUS_REVERT;
    Text text = {0};
    if (cheat->variant == NOTATION_TOML)
        toml_print(&text, document);
    else
        document_print(&text, document, true);
    bool is_written = access_write(cheat, path, text_bytes(&text), false);
    text_free(&text);
    return is_written ? STATUS_SUCCESS : STATUS_REVERT;
}

// clang-format off
#define TYPE_ROWS(Name, type)                                           \
    {"serialize" Name "(string,string," type ")(string)", serialize, 0}, \
    {"serialize" Name "(string,string," type "[])(string)", serialize, 0}
// clang-format on

const CheatRow JSON_WRITE_CHEATS[] = {
    CHEAT_TYPES(TYPE_ROWS),
    TYPE_ROWS("String", "string"),
    {"serializeUintToHex(string,string,uint256)(string)", serialize_hex, 0},
    {"serializeJson(string,string)(string)", serialize_object, 0},
    {"serializeJsonType(string,bytes)(string)", serialize_described, 0},
    {"serializeJsonType(string,string,string,bytes)(string)", serialize_described, 0},
    {"writeJson(string,string)", write_document, NOTATION_JSON},
    {"writeJson(string,string,string)", write_document, NOTATION_JSON},
    {"writeToml(string,string)", write_document, NOTATION_TOML},
    {"writeToml(string,string,string)", write_document, NOTATION_TOML},
    {0},
};

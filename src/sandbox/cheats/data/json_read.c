// Values out of JSON and TOML. A row's variant is its notation.
#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/data/json_abi.h"

// What the second argument selects in the first, or else the whole. False after failing the cheatcode.
static bool select_values(const Cheat *cheat, Selection *selection, bool has_path) {
    Notation notation = (Notation)cheat->variant;
    if (notation == NOTATION_JSON && cheat_project(cheat)->forge_version >= VERSION(1, 8, 0))
        notation = NOTATION_JSON_WITH_COMMENTS;
    const json_t *root = cheat_document(cheat, cheat_bytes(cheat, 0), notation);
    if (!root) return false;
    const char *path = has_path ? (const char *)cheat_text(cheat, 1).data : "$";
    bool is_valid = json_path_select(cheat_arena(cheat), selection, root, path, cheat_fault(cheat));
    cheat_toil(cheat, cheat_arena(cheat)->size);
    if (!is_valid) cheat_fail_with_fault(cheat);
    return is_valid;
}

static Status key_exists(const Cheat *cheat) {
    Selection selection;
    if (!select_values(cheat, &selection, true)) return STATUS_REVERT;
    return cheat_return_word(cheat, word_of(selection.count > 0));
}

static Status parse_by_guessing(const Cheat *cheat) {
    Selection selection;
    Bytes encoded;
    if (!select_values(cheat, &selection, cheat_argument_count(cheat) > 1)) return STATUS_REVERT;
    return json_abi_guess(cheat_arena(cheat), &encoded, cheat_project(cheat), selection, cheat_fault(cheat))
               ? cheat_return_bytes(cheat, encoded)
               : cheat_fail_with_fault(cheat);
}

// False after failing the cheatcode.
static bool read_one(const Cheat *cheat, AbiValue *value, const AbiType *type, Selection selection) {
    if (selection.count != 1)
        return CHEAT_FAIL(cheat, "path %s must return exactly one JSON value", cheat_quoted(cheat, 1));
    if (json_abi_read(cheat_arena(cheat), value, type, selection.items[0], cheat_fault(cheat))) return true;
    cheat_fail_with_fault(cheat);
    return false;
}

// A third argument is the default.
static Status parse_as_output(const Cheat *cheat) {
    Selection selection;
    AbiValue value;
    if (!select_values(cheat, &selection, true)) return STATUS_REVERT;
    if (!selection.count && cheat_argument_count(cheat) == 3)
        value = cheat_values(cheat)[2];
    else if (!read_one(cheat, &value, cheat->abi->outputs->items, selection))
        return STATUS_REVERT;
    return cheat_return(cheat, &value);
}

static Status parse_described(const Cheat *cheat, bool is_array) {
    size_t last = cheat_argument_count(cheat) - 1;
    const AbiType *type = json_abi_type(cheat_arena(cheat), cheat_project(cheat),
                                        (const char *)cheat_text(cheat, last).data, cheat_fault(cheat));
    if (!type) return cheat_fail_with_fault(cheat);
    AbiType array = {.kind = ABI_ARRAY,
                     .dynamic = true,
                     .head_size = WORD_SIZE,
                     .items = type,
                     .canonical = arena_printf(cheat_arena(cheat), "%s[]", type->canonical)};
    Selection selection;
    AbiValue value;
    if (!select_values(cheat, &selection, last > 1) || !read_one(cheat, &value, is_array ? &array : type, selection))
        return STATUS_REVERT;
    return cheat_return_bytes(cheat, json_abi_encode(cheat_arena(cheat), &value));
}

static Status parse_type(const Cheat *cheat) {
    return parse_described(cheat, false);
}

static Status parse_type_array(const Cheat *cheat) {
    return parse_described(cheat, true);
}

// Null after failing the cheatcode.
static const json_t *select_one(const Cheat *cheat, json_type kind) {
    Selection selection;
    const char *noun = kind == JSON_OBJECT ? "object" : "array";
    if (!select_values(cheat, &selection, true)) return NULL;
    if (selection.count != 1)
        cheat_fail(cheat, "key %s must return exactly one JSON %s", cheat_quoted(cheat, 1), noun);
    else if (json_typeof(selection.items[0]) != kind)
        cheat_fail(cheat, "JSON value at %s is not an %s", cheat_quoted(cheat, 1), noun);
    else
        return selection.items[0];
    return NULL;
}

static Status parse_keys(const Cheat *cheat) {
    const json_t *object = select_one(cheat, JSON_OBJECT), *value;
    if (!object) return STATUS_REVERT;
    AbiValues keys = {0};
    const char *key;
    json_object_foreach((json_t *)object, key, value) {
        vector_push(&keys, (AbiValue){.bytes = bytes_of_string(key)});
    }
    return cheat_return_list(cheat, &keys);
}

static Status parse_array_length(const Cheat *cheat) {
    const json_t *array = select_one(cheat, JSON_ARRAY);
    return array ? cheat_return_word(cheat, word_of(json_array_size(array))) : STATUS_REVERT;
}

// clang-format off
#define TYPE_ROWS(Notation, notation, Name, type)                                              \
    {"parse" Notation Name "(string,string)(" type ")", parse_as_output, notation},            \
    {"parse" Notation Name "(string,string," type ")(" type ")", parse_as_output, notation},   \
    {"parse" Notation Name "Array(string,string)(" type "[])", parse_as_output, notation},     \
    {"parse" Notation Name "Array(string,string," type "[])(" type "[])", parse_as_output, notation}

#define NOTATION_ROWS(Notation, notation)                                                     \
    {"keyExists" Notation "(string,string)(bool)", key_exists, notation},                     \
    {"parse" Notation "(string)(bytes)", parse_by_guessing, notation},                        \
    {"parse" Notation "(string,string)(bytes)", parse_by_guessing, notation},                 \
    {"parse" Notation "Keys(string,string)(string[])", parse_keys, notation},                 \
    {"parse" Notation "Type(string,string)(bytes)", parse_type, notation},                    \
    {"parse" Notation "Type(string,string,string)(bytes)", parse_type, notation},             \
    {"parse" Notation "TypeArray(string,string,string)(bytes)", parse_type_array, notation},  \
    TYPE_ROWS(Notation, notation, "Bool", "bool"),                                            \
    TYPE_ROWS(Notation, notation, "Uint", "uint256"),                                         \
    TYPE_ROWS(Notation, notation, "Int", "int256"),                                           \
    TYPE_ROWS(Notation, notation, "Address", "address"),                                      \
    TYPE_ROWS(Notation, notation, "Bytes32", "bytes32"),                                      \
    TYPE_ROWS(Notation, notation, "Bytes", "bytes"),                                          \
    TYPE_ROWS(Notation, notation, "String", "string")

const CheatRow JSON_READ_CHEATS[] = {
    NOTATION_ROWS("Json", NOTATION_JSON),
    NOTATION_ROWS("Toml", NOTATION_TOML),
    {"keyExists(string,string)(bool)", key_exists, NOTATION_JSON},
    {"parseJsonArrayLength(string,string)(uint256)", parse_array_length, NOTATION_JSON},
    {0},
};
// clang-format on

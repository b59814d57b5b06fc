#include "sandbox/cheats/keys/eip712.h"

#include "base/file.h"
#include "evm/keccak.h"
#include "sandbox/cheats/data/json_abi.h"
#include "sandbox/cheats/files/access.h"

#define BINDING "string constant schema_" // as `forge bind-json` writes it

const char *eip712_spell(Arena *arena, const SchemaStruct *one) {
    Text text = {0};
    text_printf(&text, "%s(", one->name);
    FOR_EACH (field, one) text_printf(&text, "%s%s %s", field == one->items ? "" : ",", field->type, field->name);
    text_add(&text, ")");
    return text_finish(&text, arena);
}

// Adds the spelling of each struct that one uses, by its name.
static void add_parts(Arena *arena, json_t *parts, Schema schema, const SchemaStruct *one) {
    FOR_EACH (field, one) {
        const SchemaStruct *part = schema_find(schema, field->type);
        if (!part || json_object_get(parts, part->name)) continue;
        json_object_set_new_nocheck(parts, part->name, json_string_nocheck(eip712_spell(arena, part)));
        add_parts(arena, parts, schema, part);
    }
}

// The struct must have been resolved.
static Word hash_type(const Cheat *cheat, Schema schema, const char *name) {
    Arena arena = {0};
    const SchemaStruct *one = schema_find(schema, name);
    json_t *parts = json_object();
    add_parts(&arena, parts, schema, one);
    Strings names = document_sorted_keys(&arena, parts);
    Text text = {0};
    text_add(&text, eip712_spell(&arena, one));
    FOR_EACH (part, &names) text_add(&text, json_string_value(json_object_get(parts, *part)));
    Word hash = keccak(text_bytes(&text));
    cheat_toil(cheat, text.length + schema.count * (names.count + one->count));
    text_free(&text);
    json_decref(parts);
    arena_free(&arena);
    return hash;
}

Word eip712_hash(const Cheat *cheat, Schema schema, const AbiValue *value) {
    const AbiType *type = value->type;
    if (abi_is_scalar(type) || cheat->vm->governor.verdict) return value->word;
    if (abi_is_byte_string(type)) return keccak(value->bytes);
    bool is_struct = *type->internal_type;
    size_t size = (is_struct + value->count) * WORD_SIZE;
    uint8_t *words = arena_take(cheat_arena(cheat), size);
    if (is_struct) word_store(words, hash_type(cheat, schema, type->internal_type));
    for (size_t i = 0; i < value->count; i++)
        word_store(words + (is_struct + i) * WORD_SIZE, eip712_hash(cheat, schema, &value->items[i]));
    return keccak((Bytes){words, size});
}

const AbiType *eip712_resolve(const Cheat *cheat, Schema schema, const char *name) {
    const AbiType *type = NULL;
    if (!schema_find(schema, name) || strchr(name, '['))
        cheat_fail(cheat, "missing type in type resolution: %s", name);
    else if (!(type = schema_resolve(cheat_arena(cheat), schema, name, NULL, cheat_fault(cheat))))
        cheat_fail_with_fault(cheat);
    return type;
}

// The one struct that no other uses. Null after failing the cheatcode.
static const char *primary_of(const Cheat *cheat, Schema schema) {
    json_t *unused = cheat_hold(cheat, json_object());
    FOR_EACH (one, &schema) json_object_set_new(unused, one->name, json_true());
    FOR_EACH (one, &schema)
        FOR_EACH (field, one) json_object_deln(unused, field->type, strcspn(field->type, "["));
    Strings names = document_sorted_keys(cheat_arena(cheat), unused);
    if (names.count == 1) return names.items[0];
    Text list = {0};
    FOR_EACH (name, &names) text_printf(&list, "%s%s", list.length ? ", " : ": ", *name);
    cheat_fail(cheat, "missing type in type resolution: primary component%s", text_finish(&list, cheat_arena(cheat)));
    return NULL;
}

// A struct's definition, from a file of bindings. Null after failing the cheatcode.
static const char *find_binding(const Cheat *cheat, Bytes file, const char *name) {
    Arena *arena = cheat_arena(cheat);
    const char *path = access_path(cheat, file, ACCESS_READ);
    Bytes text;
    if (!path || !access_read_text(cheat, &text, path)) return NULL;
    Text others = {0};
    const char *found = NULL;
    while (text.size) {
        Bytes trimmed = unicode_trim(bytes_take_line(&text));
        if (trimmed.size < strlen(BINDING)) continue;
        char *line = arena_substring(arena, (const char *)trimmed.data, trimmed.size), *quote = strchr(line, '"');
        if (!string_starts_with(line, BINDING) || !quote || !string_ends_with(quote + 1, "\";")) continue;
        line[strlen(line) - 2] = '\0';
        line += strlen(BINDING);
        line[strcspn(line, " =")] = '\0';
        if (string_equal(line, name)) found = quote + 1;
        text_printf(&others, "%s - %s\n", others.length ? "" : "\nAvailable bindings:\n", line);
    }
    if (!found)
        cheat_fail(cheat, "'%s' not found in '%s'.%s", name, path_within(arena, cheat_project(cheat)->root, path),
                   text_string(&others));
    text_free(&others);
    return found;
}

// The arguments are a file of bindings and a name, or else a name or a definition; then perhaps a value's encoding.
static Status hash_described(const Cheat *cheat) {
    size_t count = cheat_argument_count(cheat);
    bool has_value = cheat_type(cheat, count - 1)->kind == ABI_BYTES, has_file = count - has_value == 2;
    const char *name = (const char *)cheat_text(cheat, has_file).data, *definition = name;
    bool is_bound = has_file || !strchr(name, '(');
    if (is_bound) {
        const char *usual = json_string_at(cheat_project(cheat)->forge_config, "bind_json.out");
        Bytes file = has_file ? cheat_bytes(cheat, 0) : bytes_of_string(usual ? usual : "utils/JsonBindings.sol");
        if (!(definition = find_binding(cheat, file, name))) return STATUS_REVERT;
        if (!has_value) return cheat_return_word(cheat, keccak(bytes_of_string(definition)));
    }
    Schema schema = schema_parse(cheat_arena(cheat), definition);
    if (!is_bound && !(name = primary_of(cheat, schema))) return STATUS_REVERT;
    if (is_bound && !has_file && schema.count) name = schema.items[0].name;
    const AbiType *type = eip712_resolve(cheat, schema, name);
    if (!type) return STATUS_REVERT;
    if (!has_value) return cheat_return_word(cheat, hash_type(cheat, schema, name));
    AbiValue value;
    if (json_abi_decode(cheat_arena(cheat), &value, type, cheat_bytes(cheat, count - 1)))
        return cheat_return_word(cheat, eip712_hash(cheat, schema, &value));
    return cheat_fail(cheat,
                      "Failed to ABI decode using resolved_sol_type directly for '%s': ABI decoding failed: buffer "
                      "overrun while deserializing.",
                      name);
}

const CheatRow EIP712_CHEATS[] = {
    {"eip712HashType(string)(bytes32)", hash_described, 0},
    {"eip712HashType(string,string)(bytes32)", hash_described, 0},
    {"eip712HashStruct(string,bytes)(bytes32)", hash_described, 0},
    {"eip712HashStruct(string,string,bytes)(bytes32)", hash_described, 0},
    {0},
};

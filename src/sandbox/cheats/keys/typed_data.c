// The hash that eth_signTypedData signs, from its JSON.
#include "evm/keccak.h"
#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/keys/eip712.h"

// A number beyond 64 bits must be a string.
static bool read_number(Word *word, const AbiType *type, const json_t *json) {
    unsigned bits = document_number(json) ? MIN(type->bits, 64) : type->bits;
    if (!json_is_string(json)) return false;
    if (type->kind == ABI_UINT) return coerce_unsigned(word, document_spelling(json)) && word_bit_length(*word) <= bits;
    return coerce_signed(word, document_spelling(json)) && word_equal(*word, word_sign_extend(*word, bits));
}

// Hexadecimal, or for `bytes` also an array of numbers.
static bool read_bytes(Arena *arena, Bytes *bytes, const AbiType *type, const json_t *json) {
    if (document_is_string(json)) return bytes_from_hex(arena, bytes, json_string_value(json));
    uint8_t *data = arena_take(arena, json_array_size(json));
    for (*bytes = (Bytes){data, 0}; bytes->size < json_array_size(json); bytes->size++) {
        const json_t *item = json_array_get(json, bytes->size);
        Word word;
        if (!document_number(item) || !read_number(&word, &(AbiType){.kind = ABI_UINT, .bits = 8}, item)) return false;
        data[bytes->size] = (uint8_t)word.limb[0];
    }
    return type->kind == ABI_BYTES && json_is_array(json);
}

static bool read_leaf(Arena *arena, AbiValue *value, const json_t *json) {
    const AbiType *type = value->type;
    const char *text = document_is_string(json) ? json_string_value(json) : "";
    if (type->kind == ABI_UINT || type->kind == ABI_INT) return read_number(&value->word, type, json);
    if (type->kind == ABI_BOOL) {
        value->word = word_of(json_is_true(json) || string_equal(text, "true"));
        return !word_is_zero(value->word) || json_is_false(json) || string_equal(text, "false");
    }
    if (type->kind == ABI_STRING) {
        value->bytes = document_string(json);
        return document_is_string(json);
    }
    if (!read_bytes(arena, &value->bytes, type, json)) return false;
    if (type->kind == ABI_FIXED_BYTES) value->word = abi_normalise(type, word_at(value->bytes, 0));
    if (type->kind != ABI_ADDRESS) return true;
    value->word = word_shr(word_at(value->bytes, 0), WORD_BITS - 8 * ADDRESS_SIZE);
    return value->bytes.size == ADDRESS_SIZE;
}

// False after failing the cheatcode.
static bool read_value(const Cheat *cheat, AbiValue *value, const AbiType *type, const json_t *json) {
    Arena *arena = cheat_arena(cheat);
    if (arena->size > DATA_MEMORY_LIMIT) return CHEAT_FAIL(cheat, "the value is larger than assay allows");
    bool is_struct = *type->internal_type, is_composite = type->kind >= ABI_FIXED_ARRAY;
    size_t count = is_struct ? type->count : is_composite ? json_array_size(json) : 0;
    *value = (AbiValue){.type = type, .items = ARENA_ARRAY(arena, AbiValue, count), .count = count};
    bool fits = is_struct      ? json_is_object(json)
                : is_composite ? json_is_array(json) && (type->kind == ABI_ARRAY || count == type->count)
                               : read_leaf(arena, value, json);
    if (!fits)
        return CHEAT_FAIL(cheat, "type mismatch: expected type \"%s\"",
                          is_struct ? type->internal_type : type->canonical);
    for (size_t i = 0; i < count; i++) {
        const AbiType *item_type = abi_item_type(type, i);
        const json_t *item = is_struct ? json_object_get(json, item_type->name) : json_array_get(json, i);
        if (!read_value(cheat, &value->items[i], item_type, item)) return false;
    }
    return true;
}

// False after failing the cheatcode.
static bool hash_json(const Cheat *cheat, uint8_t *hash, Schema schema, const char *name, const json_t *json) {
    const AbiType *type = eip712_resolve(cheat, schema, name);
    AbiValue value;
    if (!type || !read_value(cheat, &value, type, json)) return false;
    word_store(hash, eip712_hash(cheat, schema, &value));
    return true;
}

// As in forge, its type follows from the fields that it has, whatever "types" says.
static bool hash_domain(const Cheat *cheat, uint8_t *hash, const json_t *domain) {
    static const SchemaField FIELDS[] = {{"string", "name"},
                                         {"string", "version"},
                                         {"uint256", "chainId"},
                                         {"address", "verifyingContract"},
                                         {"bytes32", "salt"}};
    SchemaField present[COUNT_OF(FIELDS)];
    SchemaStruct one = {"EIP712Domain", present, 0};
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        if (json_at(domain, FIELDS[i].name) && !json_is_null(json_at(domain, FIELDS[i].name)))
            present[one.count++] = FIELDS[i];
    return hash_json(cheat, hash, (Schema){&one, 1}, one.name, domain ? domain : cheat_hold(cheat, json_object()));
}

static const char *string_at(const json_t *object, const char *key) {
    return document_is_string(json_at(object, key)) ? json_string_at(object, key) : NULL;
}

static bool read_types(Arena *arena, Schema *schema, const json_t *types) {
    *schema = (Schema){ARENA_ARRAY(arena, SchemaStruct, json_object_size(types)), 0};
    size_t size = 0;
    const char *name;
    const json_t *fields;
    json_object_foreach((json_t *)types, name, fields) {
        SchemaStruct *one = &schema->items[schema->count++];
        *one = (SchemaStruct){name, ARENA_ARRAY(arena, SchemaField, json_array_size(fields)), json_array_size(fields)};
        for (size_t i = 0; i < one->count; i++) {
            const json_t *field = json_array_get(fields, i);
            one->items[i] = (SchemaField){string_at(field, "type"), string_at(field, "name")};
            if (!one->items[i].type || !one->items[i].name) return false;
        }
        if (!json_is_array(fields) || (size += strlen(eip712_spell(arena, one))) > SCHEMA_SIZE_LIMIT) return false;
    }
    return json_is_object(types);
}

static Status hash_typed_data(const Cheat *cheat) {
    const json_t *data = cheat_document(cheat, cheat_bytes(cheat, 0), NOTATION_JSON);
    if (document_is_string(data))
        data = cheat_document(cheat, bytes_copy(cheat_arena(cheat), document_string(data)), NOTATION_JSON);
    if (!data) return STATUS_REVERT;
    const char *primary = string_at(data, "primaryType");
    Schema schema;
    if (!primary || !read_types(cheat_arena(cheat), &schema, json_at(data, "types")))
        return cheat_fail(cheat, "typed data needs a \"primaryType\" and valid \"types\"");
    uint8_t whole[2 + 2 * WORD_SIZE] = {0x19, 0x01};
    bool has_message = !string_equal(primary, "EIP712Domain");
    if (!hash_domain(cheat, whole + 2, json_at(data, "domain")) ||
        (has_message && !hash_json(cheat, whole + 2 + WORD_SIZE, schema, primary, json_at(data, "message"))))
        return STATUS_REVERT;
    return cheat_return_word(cheat, keccak((Bytes){whole, sizeof whole - (has_message ? 0 : WORD_SIZE)}));
}

const CheatRow TYPED_DATA_CHEATS[] = {
    {"eip712HashTypedData(string)(bytes32)", hash_typed_data, 0},
    {0},
};

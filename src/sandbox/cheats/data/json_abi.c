#include "sandbox/cheats/data/json_abi.h"

#include <math.h>

#include "abi/print.h"
#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/data/schema.h"
#include "sandbox/cheats/data/structs.h"
#include "sandbox/cheats/data/unicode.h"

const AbiType *json_abi_type(Arena *arena, const Project *project, const char *description, Error *error) {
    const AbiType *plain = strlen(description) <= SCHEMA_SIZE_LIMIT ? abi_type_parse(arena, description, error) : NULL;
    if (plain) return plain;
    Schema schema = schema_parse(arena, description);
    if (schema.count) return schema_resolve(arena, schema, schema.items[0].name, project, error);
    error_format(error, "type description should be a valid Solidity type or a EIP712 `encodeType` string");
    return NULL;
}

static bool is_struct(const AbiType *type) {
    return type->kind == ABI_TUPLE && *type->internal_type;
}

static bool read_composite(Arena *arena, AbiValue *value, const AbiType *type, const json_t *json, Error *error) {
    if (json_is_object(json) ? !is_struct(type) : type->kind < ABI_FIXED_ARRAY || is_struct(type))
        return FAIL(error, "expected %s, found %s", is_struct(type) ? type->internal_type : type->canonical,
                    json_is_object(json) ? "JSON object" : "array");
    size_t count = is_struct(type) ? type->count : json_array_size(json);
    if (type->kind != ABI_ARRAY && count != type->count) return FAIL(error, "array length mismatch");
    *value = (AbiValue){.type = type, .items = ARENA_ARRAY(arena, AbiValue, count), .count = count};
    for (size_t i = 0; i < count; i++) {
        const AbiType *item_type = abi_item_type(type, i);
        const json_t *item = is_struct(type) ? json_object_get(json, item_type->name) : json_array_get(json, i);
        if (!item) return FAIL(error, "field %s not found in JSON object", string_quoted(arena, item_type->name));
        if (!json_abi_read(arena, &value->items[i], item_type, item, error)) return false;
    }
    return true;
}

bool json_abi_read(Arena *arena, AbiValue *value, const AbiType *type, const json_t *json, Error *error) {
    if (arena->size > DATA_MEMORY_LIMIT) return FAIL(error, "the value is larger than assay allows");
    if (json_is_array(json) || json_is_object(json)) return read_composite(arena, value, type, json, error);
    if (document_is_string(json) && type->kind == ABI_STRING) {
        *value = (AbiValue){.type = type, .bytes = bytes_copy(arena, document_string(json))};
        return true;
    }
    if (document_is_string(json) && (type->kind == ABI_UINT || type->kind == ABI_INT))
        return coerce_text(arena, value, type, document_string(json), NULL, error);
    Text printed = {0};
    document_print(&printed, json, false);
    char *text = text_finish(&printed, arena), *end = text;
    for (const char *next = text; *next; next++)
        if (*next != '"') *end++ = *next;
    *end = '\0';
    return coerce_text(arena, value, type, bytes_of_string(text), NULL, error);
}

static AbiType tuple_of(const AbiType *type) {
    return (AbiType){
        .kind = ABI_TUPLE, .dynamic = type->dynamic, .head_size = type->head_size, .count = 1, .items = type};
}

Bytes json_abi_encode(Arena *arena, const AbiValue *value) {
    AbiType tuple = tuple_of(value->type);
    return abi_encode(arena, (Bytes){0}, &(AbiValue){.type = &tuple, .items = (AbiValue *)value, .count = 1});
}

bool json_abi_decode(Arena *arena, AbiValue *value, const AbiType *type, Bytes data) {
    AbiType tuple = tuple_of(type);
    AbiValue decoded;
    if (!abi_decode(arena, &decoded, &tuple, data)) return false;
    *value = decoded.items[0];
    return true;
}

// A part of an encoding. The items of a guessed array may differ in type, which an AbiValue does not allow.
typedef struct Part {
    bool is_dynamic;
    size_t size; // with its items
    Bytes start; // what comes before them
    struct Part *items;
    size_t count;
} Part;

typedef struct Guesser {
    Arena *arena;
    const Project *project;
    Error *error;
} Guesser;

static Part part_of_word(Arena *arena, Word word) {
    uint8_t *bytes = arena_take(arena, WORD_SIZE);
    word_store(bytes, word);
    return (Part){.size = WORD_SIZE, .start = {bytes, WORD_SIZE}};
}

static Part part_of_value(Arena *arena, const AbiValue *value) {
    Bytes encoded = bytes_after(json_abi_encode(arena, value), value->type->dynamic ? WORD_SIZE : 0);
    return (Part){.is_dynamic = value->type->dynamic, .size = encoded.size, .start = encoded};
}

static Part part_of_bytes(Arena *arena, Bytes bytes) {
    static const AbiType BYTES = {.kind = ABI_BYTES, .dynamic = true, .head_size = WORD_SIZE};
    return part_of_value(arena, &(AbiValue){.type = &BYTES, .bytes = bytes});
}

static Part part_of_items(Arena *arena, Part *items, size_t count, bool has_length) {
    Part part = has_length ? part_of_word(arena, word_of(count)) : (Part){0};
    part.is_dynamic = has_length;
    part.items = items;
    part.count = count;
    FOR_EACH (item, &part) {
        part.is_dynamic |= item->is_dynamic;
        part.size += item->size + (item->is_dynamic ? WORD_SIZE : 0);
    }
    return part;
}

static void write_part(uint8_t *out, const Part *part) {
    if (part->start.size) out = bytes_put(out, part->start.data, part->start.size);
    size_t head = 0, tail = 0;
    FOR_EACH (item, part) tail += item->is_dynamic ? WORD_SIZE : item->size;
    FOR_EACH (item, part) {
        if (item->is_dynamic) word_store(out + head, word_of(tail));
        write_part(out + (item->is_dynamic ? tail : head), item);
        head += item->is_dynamic ? WORD_SIZE : item->size;
        tail += item->is_dynamic ? item->size : 0;
    }
}

// forge takes a number with an exponent by way of a double.
static bool guess_number(const Guesser *guesser, Part *part, const char *spelling) {
    Text digits = {0};
    double real = strtod(spelling, NULL);
    if (strchr(spelling, 'e') && isfinite(real))
        document_print_real(&digits, real);
    else
        text_add(&digits, spelling);
    Word word;
    bool is_whole = coerce_unsigned(&word, text_bytes(&digits)) || coerce_signed(&word, text_bytes(&digits));
    text_free(&digits);
    *part = part_of_word(guesser->arena, word);
    return is_whole || FAIL(guesser->error, "unsupported JSON number: %s", spelling);
}

static bool guess_string(const Guesser *guesser, Part *part, Bytes string) {
    Arena *arena = guesser->arena;
    const char *text = (const char *)string.data;
    Bytes bytes;
    if (string_starts_with(text, "0x") && strlen(text) == string.size) {
        if (string.size == 1 + 2 * ADDRESS_SIZE)
            return FAIL(guesser->error,
                        "Cannot parse \"%s\" as an address. If you want to specify address, prepend zero to the value.",
                        text + 2);
        if (bytes_from_hex(arena, &bytes, string.size % 2 ? arena_printf(arena, "0x0%s", text + 2) : text)) {
            bool is_word = bytes.size == ADDRESS_SIZE || bytes.size == WORD_SIZE;
            *part = is_word ? part_of_word(arena, word_of_bytes(bytes)) : part_of_bytes(arena, bytes);
            return true;
        }
    }
    // A number that is too large for most JSON is written as a string.
    Word word;
    bool is_number =
        coerce_signed(&word, string) ? !word_equal(word, word_sign_extend(word, 64)) : coerce_unsigned(&word, string);
    *part = is_number ? part_of_word(arena, word) : part_of_bytes(arena, string);
    return true;
}

static bool guess(const Guesser *guesser, Part *part, const json_t *json);

// An array with the brackets of a struct's field, of which the last are its own.
static bool guess_sized(const Guesser *guesser, Part *part, const json_t *json, const char *type, size_t length) {
    const char *bracket = string_last_within(type, '[', length);
    if (!bracket) return guess(guesser, part, json);
    size_t count = json_array_size(json);
    if (!json_is_array(json)) return FAIL(guesser->error, "expected array");
    bool is_sized = bracket[1] != ']';
    char *end;
    if (strtoul(bracket + 1, &end, 10) != count && is_sized && *end == ']')
        return FAIL(guesser->error, "array length mismatch");
    Part *items = ARENA_ARRAY(guesser->arena, Part, count);
    for (size_t i = 0; i < count; i++)
        if (!guess_sized(guesser, &items[i], json_array_get(json, i), type, (size_t)(bracket - type))) return false;
    *part = part_of_items(guesser->arena, items, count, !is_sized);
    return true;
}

// From 1.8 on, forge follows a field's type if that has a fixed length, and all the structs agree on it.
static bool guess_field(const Guesser *guesser, Part *part, const json_t *json, const json_t *structs,
                        const char *name) {
    const json_t *spelling = json_object_get(json_array_get(structs, 0), name);
    const char *type = json_string_value(spelling);
    bool is_followed = false;
    for (const char *next = type; next && (next = strchr(next, '[')); next++) is_followed |= next[1] != ']';
    for (size_t i = 1; i < json_array_size(structs); i++)
        is_followed &= json_equal(spelling, json_object_get(json_array_get(structs, i), name));
    if (!is_followed || guesser->project->forge_version < VERSION(1, 8, 0)) return guess(guesser, part, json);
    const AbiType *plain = abi_type_parse(guesser->arena, type, guesser->error);
    if (!plain) return guess_sized(guesser, part, json, type, strlen(type));
    AbiValue value;
    if (!json_abi_read(guesser->arena, &value, plain, json, guesser->error)) return false;
    *part = part_of_value(guesser->arena, &value);
    return true;
}

// In the order of a struct that has just its keys, or else in the order of the keys.
static bool guess_object(const Guesser *guesser, Part *part, const json_t *object) {
    Strings keys = document_sorted_keys(guesser->arena, object);
    const json_t *structs = guesser->project ? structs_like(guesser->arena, guesser->project, object) : NULL;
    json_t *first = json_array_get(structs, 0);
    Part *items = ARENA_ARRAY(guesser->arena, Part, keys.count);
    void *field = json_object_iter(first);
    for (size_t i = 0; i < keys.count; i++, field = json_object_iter_next(first, field)) {
        const char *key = field ? json_object_iter_key(field) : keys.items[i];
        if (!guess_field(guesser, &items[i], json_object_get(object, key), structs, key)) return false;
    }
    *part = part_of_items(guesser->arena, items, keys.count, false);
    return true;
}

static bool guess(const Guesser *guesser, Part *part, const json_t *json) {
    if (guesser->arena->size > DATA_MEMORY_LIMIT) return FAIL(guesser->error, "the value is larger than assay allows");
    if (document_number(json)) return guess_number(guesser, part, document_number(json));
    if (json_is_string(json)) return guess_string(guesser, part, document_string(json));
    if (json_is_object(json)) return guess_object(guesser, part, json);
    if (json_is_array(json)) return guess_sized(guesser, part, json, "[]", 2);
    *part = part_of_word(guesser->arena, word_of(json_is_true(json)));
    return true;
}

bool json_abi_guess(Arena *arena, Bytes *encoded, const Project *project, Selection selection, Error *error) {
    Guesser guesser = {arena, project, error};
    Part *items = ARENA_ARRAY(arena, Part, selection.count);
    for (size_t i = 0; i < selection.count; i++)
        if (!guess(&guesser, &items[i], selection.items[i])) return false;
    Part list = part_of_items(arena, items, selection.count, true);
    Part whole = part_of_items(arena, selection.count > 1 ? &list : items, MIN(selection.count, 1), false);
    uint8_t *data = arena_take(arena, whole.size);
    write_part(data, &whole);
    *encoded = (Bytes){data, whole.size};
    return true;
}

static json_t *write_string(Arena *arena, Bytes bytes) {
    Bytes text = unicode_repaired(arena, bytes);
    const char *start = (const char *)text.data;
    return start[strspn(start, " \t\r\n")] == '{' ? document_parse_or_quote(text) : document_new_string(text);
}

// A number that needs more than 64 bits becomes a string.
static json_t *write_number(const char *digits, bool fits) {
    return fits ? document_new_number(digits) : json_string(digits);
}

json_t *json_abi_write(Arena *arena, const AbiValue *value) {
    const AbiType *type = value->type;
    Word word = value->word;
    switch (type->kind) {
    case ABI_UINT: return write_number(word_decimal(word).text, word_fits_64(word));
    case ABI_INT: return write_number(signed_decimal(arena, word), word_equal(word, word_sign_extend(word, 64)));
    case ABI_ADDRESS: return json_string(abi_checksummed(word_to_address(word)).text);
    case ABI_BOOL: return json_boolean(!word_is_zero(word));
    case ABI_FIXED_BYTES: return json_stringn(word_hex(word, 2 * WORD_SIZE).text, 2 + type->bits / 4);
    case ABI_BYTES: return json_string(bytes_to_hex(arena, value->bytes));
    case ABI_STRING: return write_string(arena, value->bytes);
    default: break;
    }
    json_t *composite = is_struct(type) ? json_object() : json_array();
    FOR_EACH (item, value) {
        if (is_struct(type))
            json_object_set_new(composite, item->type->name, json_abi_write(arena, item));
        else
            json_array_append_new(composite, json_abi_write(arena, item));
    }
    return composite;
}

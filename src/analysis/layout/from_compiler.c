// Reads solc's "storageLayout".
#include <stdlib.h>

#include "analysis/layout/reader.h"

static const StorageType *read_type(LayoutReader *reader, const char *id);

static Layout read_fields(LayoutReader *reader, const json_t *entries) {
    StorageField *fields = ARENA_ARRAY(reader->arena, StorageField, json_array_size(entries));
    size_t count;
    const json_t *entry;
    json_array_foreach(entries, count, entry) {
        StorageField *field = &fields[count];
        field->name = ast_text(entry, "label");
        field->type = read_type(reader, ast_text(entry, "type"));
        field->offset = (unsigned)json_integer_value(json_at(entry, "offset"));
        if (!word_parse(&field->slot, ast_text(entry, "slot")) || field->offset > WORD_SIZE - field->type->size) break;
    }
    return (Layout){fields, count};
}

// An enum's id is "t_enum(Name)12", where 12 is its node's; a user-defined value type's is alike.
static const json_t *definition_of(LayoutReader *reader, const char *id) {
    const char *open = strchr(id, '('), *close = strchr(id, ')');
    if (!open || !close || close < open) return NULL;
    const char *name = arena_substring(reader->arena, open + 1, (size_t)(close - open - 1));
    return layout_find_definition(reader, strtoll(close + 1, NULL, 10), name);
}

static StorageType *read_leaf(LayoutReader *reader, const char *id, const char *label, uint64_t size) {
    StorageType *type = storage_type_named(reader, label);
    if (!type) type = storage_type_defined(reader, definition_of(reader, id));
    return type ? type : storage_type_number(reader, size && size < WORD_SIZE ? (unsigned)size : WORD_SIZE);
}

static const StorageType *read_type(LayoutReader *reader, const char *id) {
    const json_t *entry = json_object_get(json_at(lazy_json_tree(reader->contract->storage_layout), "types"), id);
    const MapValue *known = map_find(&reader->types, (uintptr_t)entry);
    if (known) return known->pointer;
    if (reader->depth == LAYOUT_DEPTH_LIMIT) return storage_type_number(reader, WORD_SIZE);

    Word size;
    if (!word_parse(&size, ast_text(entry, "numberOfBytes"))) size = word_of(WORD_SIZE);
    const char *label = ast_text(entry, "label"), *key = json_string_at(entry, "key");
    const char *element = json_string_at(entry, key ? "value" : "base");
    const json_t *members = json_at(entry, "members");
    StorageType *type =
        element || members ? storage_type_new(reader, STORAGE_STRUCT) : read_leaf(reader, id, label, word_clamp(size));
    map_at(&reader->types, (uintptr_t)entry)->pointer = type;
    type->is_wrapped = string_starts_with(id, "t_userDefinedValueType");
    if (word_clamp(size) > WORD_SIZE) type->slots = word_div(size, word_of(WORD_SIZE));
    reader->depth++;
    if (element) {
        type->kind = key                                          ? STORAGE_MAPPING
                     : storage_array_length(&type->length, label) ? STORAGE_FIXED_ARRAY
                                                                  : STORAGE_ARRAY;
        type->key = key ? read_type(reader, key) : NULL;
        type->element = read_type(reader, element);
    } else if (members) {
        type->members = read_fields(reader, members);
    }
    reader->depth--;
    return type;
}

Layout layout_from_compiler(LayoutReader *reader) {
    return read_fields(reader, json_at(lazy_json_tree(reader->contract->storage_layout), "storage"));
}

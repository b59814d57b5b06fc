// Lays out state variables by Solidity's rules, for builds that have no "storageLayout".
#include "analysis/layout/reader.h"

// What a mapping or a dynamic array holds. It is read last, as it may need the size of a struct that is being read.
typedef struct Deferred {
    const StorageType **type;
    const json_t *node;
} Deferred;

typedef struct LayoutBuilder {
    LayoutReader *reader;
    VECTOR(Deferred) deferred;
} LayoutBuilder;

typedef struct Packer {
    VECTOR(StorageField) fields;
    Word slot;
    unsigned used; // bytes of that slot
} Packer;

static const StorageType *read_type(LayoutBuilder *builder, const json_t *node);

static void close_slot(Packer *packer) {
    if (packer->used) packer->slot = word_add(packer->slot, word_of(1));
    packer->used = 0;
}

static bool is_stored(const json_t *node) {
    return ast_is(node, "VariableDeclaration") && !json_is_true(json_at(node, "constant")) &&
           !string_equal(ast_text(node, "mutability"), "immutable") &&
           !string_equal(ast_text(node, "storageLocation"), "transient");
}

// False at a variable whose size is not known.
static bool pack(LayoutBuilder *builder, Packer *packer, const json_t *nodes) {
    size_t i;
    const json_t *node;
    json_array_foreach(nodes, i, node) {
        if (!is_stored(node)) continue;
        const StorageType *type = read_type(builder, json_at(node, "typeName"));
        if (!type) return false;
        if (packer->used + type->size > WORD_SIZE) close_slot(packer);
        vector_push(&packer->fields, (StorageField){ast_text(node, "name"), type, packer->slot, packer->used});
        if (type->size < WORD_SIZE)
            packer->used += type->size;
        else
            packer->slot = word_add(packer->slot, type->slots);
    }
    return true;
}

static Layout finish(Packer *packer, Arena *arena) {
    size_t count = packer->fields.count;
    Layout layout = {arena_copy(arena, packer->fields.items, count * sizeof(StorageField)), count};
    vector_free(&packer->fields);
    close_slot(packer);
    return layout;
}

static const StorageType *read_struct(LayoutBuilder *builder, const json_t *definition) {
    LayoutReader *reader = builder->reader;
    if (reader->depth == LAYOUT_DEPTH_LIMIT) return NULL;
    if (!map_add(&reader->types, (uintptr_t)definition)) return map_at(&reader->types, (uintptr_t)definition)->pointer;
    Packer packer = {0};
    reader->depth++;
    bool complete = pack(builder, &packer, json_at(definition, "members"));
    reader->depth--;
    StorageType *type = storage_type_new(reader, STORAGE_STRUCT);
    type->members = finish(&packer, reader->arena);
    if (!word_is_zero(packer.slot)) type->slots = packer.slot;
    return map_at(&reader->types, (uintptr_t)definition)->pointer = complete ? type : NULL;
}

static const StorageType *read_array(LayoutBuilder *builder, const json_t *node) {
    StorageType *type = storage_type_new(builder->reader, STORAGE_ARRAY);
    if (!json_is_object(json_at(node, "length"))) {
        vector_push(&builder->deferred, (Deferred){&type->element, json_at(node, "baseType")});
        return type;
    }
    type->kind = STORAGE_FIXED_ARRAY;
    type->element = read_type(builder, json_at(node, "baseType"));
    // The length may be an expression, whose value only the type's name has.
    if (!type->element || !storage_array_length(&type->length, ast_text(node, "typeDescriptions.typeString")))
        return NULL;
    unsigned per_slot = WORD_SIZE / type->element->size;
    Word rows = word_div(word_add(type->length, word_of(per_slot - 1)), word_of(per_slot));
    if (!word_is_zero(rows)) type->slots = word_mul(rows, type->element->slots);
    return type;
}

static const StorageType *read_mapping(LayoutBuilder *builder, const json_t *node) {
    StorageType *type = storage_type_new(builder->reader, STORAGE_MAPPING);
    vector_push(&builder->deferred, (Deferred){&type->key, json_at(node, "keyType")});
    vector_push(&builder->deferred, (Deferred){&type->element, json_at(node, "valueType")});
    return type;
}

// Null if its size is not known.
static const StorageType *read_type(LayoutBuilder *builder, const json_t *node) {
    enum { INTERNAL_FUNCTION_SIZE = 8 };
    LayoutReader *reader = builder->reader;
    if (ast_is(node, "ElementaryTypeName")) return storage_type_named(reader, ast_text(node, "name"));
    if (ast_is(node, "ArrayTypeName")) return read_array(builder, node);
    if (ast_is(node, "Mapping")) return read_mapping(builder, node);
    if (ast_is(node, "FunctionTypeName"))
        return string_equal(ast_text(node, "visibility"), "external")
                   ? storage_type_named(reader, "function")
                   : storage_type_number(reader, INTERNAL_FUNCTION_SIZE);
    if (!ast_is(node, "UserDefinedTypeName")) return NULL;
    if (string_starts_with(ast_text(node, "typeDescriptions.typeString"), "contract "))
        return storage_type_named(reader, "address");
    const json_t *definition =
        layout_find_definition(reader, json_integer_value(json_at(node, "referencedDeclaration")), NULL);
    return ast_is(definition, "StructDefinition") ? read_struct(builder, definition)
                                                  : storage_type_defined(reader, definition);
}

Layout layout_from_ast(LayoutReader *reader) {
    const json_t *definition = contract_definition(reader->contract);
    if (json_is_object(json_at(definition, "storageLayout"))) return (Layout){0}; // `layout at` an expression
    LayoutBuilder builder = {.reader = reader};
    Packer packer = {0};
    const json_t *bases = json_at(definition, "linearizedBaseContracts"); // itself first
    for (size_t i = json_array_size(bases); i--;) {
        const json_t *base = layout_find_definition(reader, json_integer_value(json_array_get(bases, i)), NULL);
        if (!ast_is(base, "ContractDefinition") || !pack(&builder, &packer, json_at(base, "nodes"))) break;
    }
    while (builder.deferred.count) {
        Deferred next = builder.deferred.items[--builder.deferred.count];
        const StorageType *type = read_type(&builder, next.node);
        *next.type = type ? type : storage_type_number(reader, WORD_SIZE);
    }
    vector_free(&builder.deferred);
    return finish(&packer, reader->arena);
}

#include "analysis/layout/reader.h"

StorageType *storage_type_new(LayoutReader *reader, StorageKind kind) {
    StorageType *type = ARENA_NEW(reader->arena, StorageType);
    *type = (StorageType){.kind = kind, .size = WORD_SIZE, .slots = word_of(1)};
    return type;
}

StorageType *storage_type_number(LayoutReader *reader, unsigned size) {
    StorageType *type = storage_type_new(reader, STORAGE_SCALAR);
    type->size = size;
    type->abi = (AbiType){.kind = ABI_UINT, .bits = 8 * size};
    return type;
}

StorageType *storage_type_named(LayoutReader *reader, const char *name) {
    if (string_equal(name, "address payable") || string_starts_with(name, "contract ")) name = "address";
    if (string_equal(name, "byte")) name = "bytes1";
    Error error = {0};
    const AbiType *abi = abi_type_parse(reader->arena, name, &error);
    error_free(&error);
    if (!abi || !(abi_is_scalar(abi) || abi_is_byte_string(abi))) return NULL;
    StorageType *type =
        abi_is_scalar(abi) ? storage_type_number(reader, (abi->bits + 7) / 8) : storage_type_new(reader, STORAGE_BYTES);
    type->abi = *abi;
    return type;
}

bool storage_array_length(Word *length, const char *name) {
    const char *bracket = strrchr(name, '[');
    WordText digits = {0};
    if (!bracket) return false;
    size_t count = strspn(bracket + 1, "0123456789");
    memcpy(digits.text, bracket + 1, MIN(count, sizeof digits.text - 1));
    return count && word_parse(length, digits.text);
}

StorageType *storage_type_defined(LayoutReader *reader, const json_t *definition) {
    if (ast_is(definition, "UserDefinedValueTypeDefinition"))
        return storage_type_named(reader, ast_text(definition, "underlyingType.name"));
    if (!ast_is(definition, "EnumDefinition")) return NULL;
    const json_t *members = json_at(definition, "members");
    StorageType *type = storage_type_number(reader, json_array_size(members) > 256 ? 2 : 1);
    type->enumerators = members;
    return type;
}

static const json_t *find_below(const json_t *parent, json_int_t id, const char *name) {
    size_t i;
    const json_t *node, *found;
    json_array_foreach(json_object_get(parent, "nodes"), i, node) {
        if (json_integer_value(json_object_get(node, "id")) == id &&
            (!name || string_equal(ast_text(node, "name"), name)))
            return node;
        if ((found = find_below(node, id, name))) return found;
    }
    return NULL;
}

// A project may be built by several compilers, and each numbers its nodes afresh.
static bool is_from_another_compiler(const LayoutReader *reader, const Source *source) {
    FOR_EACH (other, &reader->project->contracts)
        if ((*other)->source == source)
            return !string_equal((*other)->compiler_version, reader->contract->compiler_version);
    return false;
}

const json_t *layout_find_definition(const LayoutReader *reader, json_int_t id, const char *name) {
    const Source *own = reader->contract->source;
    const json_t *found = own ? find_below(source_ast(own), id, name) : NULL;
    if (found) return found;
    FOR_EACH (source, &reader->project->sources)
        if ((found = find_below(source_ast(*source), id, name)) && !is_from_another_compiler(reader, *source))
            return found;
    return NULL;
}

#include "sandbox/cheats/data/schema.h"

#include "sandbox/cheats/data/structs.h"
#include "sandbox/cheats/data/unicode.h"

static const char *trimmed(Arena *arena, const char *start, const char *end) {
    Bytes text = unicode_trim((Bytes){(const uint8_t *)start, (size_t)(end - start)});
    return arena_substring(arena, (const char *)text.data, text.size);
}

// The comma or the closing parenthesis that ends a field; or the text's end.
static const char *end_of_field(const char *text) {
    for (long depth = 0; *text && (depth || !strchr(",)", *text)); text++) depth += (*text == '(') - (*text == ')');
    return text;
}

// Gives what follows the struct, or null if it is not valid.
static const char *parse_struct(Arena *arena, SchemaStruct *parsed, const char *text) {
    const char *next = strchr(text, '(');
    if (!next) return NULL;
    *parsed = (SchemaStruct){.name = trimmed(arena, text, next)};
    VECTOR(SchemaField) fields = {0};
    while (next && *next != ')') {
        const char *start = next + 1, *end = end_of_field(start),
                   *blank = string_last_within(start, ' ', (size_t)(end - start));
        if (blank) vector_push(&fields, (SchemaField){trimmed(arena, start, blank), trimmed(arena, blank, end)});
        next = *end && (blank || *start == ')') ? end : NULL;
    }
    parsed->items = ARENA_COPY_ITEMS(arena, fields);
    parsed->count = fields.count;
    vector_free(&fields);
    return next && *parsed->name ? next + 1 : NULL;
}

Schema schema_parse(Arena *arena, const char *text) {
    if (strlen(text) > SCHEMA_SIZE_LIMIT) return (Schema){0};
    VECTOR(SchemaStruct) structs = {0};
    for (SchemaStruct one; (text = parse_struct(arena, &one, text));) vector_push(&structs, one);
    Schema schema = {ARENA_COPY_ITEMS(arena, structs), structs.count};
    vector_free(&structs);
    return schema;
}

SchemaStruct *schema_find(Schema schema, const char *name) {
    size_t length = strcspn(name, "[");
    if (strchr(name, '.')) return NULL;
    for (size_t i = schema.count; i--;)
        if (!strncmp(schema.items[i].name, name, length) && !schema.items[i].name[length]) return &schema.items[i];
    return NULL;
}

typedef struct Resolver {
    Arena *arena;
    Schema schema;
    const Project *project;
    const char *asked;
    const SchemaStruct *open[ABI_DEPTH_LIMIT];
    size_t depth;
    Text written;
    Error *error;
} Resolver;

static bool reorder(Resolver *resolver, SchemaStruct *one) {
    const json_t *defined, *type;
    if (!structs_find(resolver->project, &defined, one->name, resolver->error)) return false;
    if (!defined) return true;
    SchemaStruct ordered = {one->name, ARENA_ARRAY(resolver->arena, SchemaField, json_object_size(defined)), 0};
    const char *name;
    json_object_foreach((json_t *)defined, name, type) {
        SchemaField *place = &ordered.items[ordered.count++];
        FOR_EACH (field, one)
            if (string_equal(field->name, name)) *place = *field;
        if (!place->name)
            return FAIL(resolver->error,
                        "mismatch between struct definition and type description: field '%s' not found in provided "
                        "type for struct '%s'",
                        name, one->name);
    }
    *one = ordered;
    return true;
}

// Adds the type, with tuples in place of structs.
static bool write_out(Resolver *resolver, const char *type) {
    Error *error = resolver->error;
    if (resolver->written.length > SCHEMA_SIZE_LIMIT || resolver->depth == ABI_DEPTH_LIMIT)
        return FAIL(error, "the type is larger, or nests deeper, than assay allows");
    SchemaStruct *one = schema_find(resolver->schema, type);
    if (!one) {
        if (strchr(type, '.')) type = arena_printf(resolver->arena, "uint8%s", type + strcspn(type, "["));
        text_add(&resolver->written, type);
        return abi_type_parse(resolver->arena, type, error) ||
               FAIL(error, "missing type in type resolution: %.*s", (int)strcspn(type, "["), type);
    }
    for (size_t i = 0; i < resolver->depth; i++)
        if (resolver->open[i] == one) return FAIL(error, "circular dependency: %s", resolver->asked);
    if (resolver->project && !reorder(resolver, one)) return false;
    resolver->open[resolver->depth++] = one;
    text_add(&resolver->written, "(");
    FOR_EACH (field, one) {
        if (field != one->items) text_add(&resolver->written, ",");
        if (!write_out(resolver, field->type)) return false;
    }
    text_printf(&resolver->written, ")%s", type + strcspn(type, "["));
    resolver->depth--;
    return true;
}

static void add_names(Schema schema, AbiType *type, const char *spelling) {
    const SchemaStruct *one = schema_find(schema, spelling);
    if (!one) return;
    while (type->kind != ABI_TUPLE) type = (AbiType *)type->items;
    type->internal_type = one->name;
    for (size_t i = 0; i < one->count; i++) {
        ((AbiType *)type->items)[i].name = one->items[i].name;
        add_names(schema, (AbiType *)&type->items[i], one->items[i].type);
    }
}

const AbiType *schema_resolve(Arena *arena, Schema schema, const char *type, const Project *project, Error *error) {
    Resolver resolver = {.arena = arena, .schema = schema, .project = project, .asked = type, .error = error};
    const AbiType *resolved =
        write_out(&resolver, type) ? abi_type_parse(arena, text_string(&resolver.written), error) : NULL;
    if (resolved) add_names(schema, (AbiType *)resolved, type);
    text_free(&resolver.written);
    return resolved;
}

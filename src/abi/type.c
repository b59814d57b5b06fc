#include "abi/type.h"

#include <ctype.h>

#include "base/vector.h"

// The text of a type, and how far it has been read.
typedef struct Parser {
    Arena *arena;
    const char *next;
    const AbiType *components; // what the word "tuple" stands for in a JSON ABI
    unsigned depth;
    Error *error;
} Parser;

Word abi_normalise(const AbiType *type, Word word) {
    if (type->kind == ABI_INT) return word_sign_extend(word, type->bits);
    if (type->kind == ABI_FIXED_BYTES) return word_and(word, word_shl(WORD_MAX, WORD_BITS - type->bits));
    if (UNLIKELY(type->members)) return word_of(word.limb[0] % type->members);
    return word_and(word, word_mask(type->bits));
}

static size_t distinct_items(const AbiType *type) {
    return type->kind == ABI_TUPLE ? type->count : type->items != NULL;
}

static unsigned depth_of(const AbiType *type) {
    unsigned deepest = 0;
    for (size_t i = 0; i < distinct_items(type); i++) {
        unsigned depth = depth_of(&type->items[i]);
        deepest = MAX(deepest, depth);
    }
    return deepest + (type->kind >= ABI_FIXED_ARRAY);
}

// With the offset that leads to it, if it is dynamic.
static uint64_t smallest_size(const AbiType *type) {
    if (!type->dynamic) return type->head_size;
    if (type->kind == ABI_FIXED_ARRAY) return WORD_SIZE + type->count * smallest_size(type->items);
    uint64_t size = type->kind == ABI_TUPLE ? 0 : WORD_SIZE;
    for (size_t i = 0; i < type->count; i++) size += smallest_size(&type->items[i]);
    return WORD_SIZE + size;
}

static bool too_deep(Error *error) {
    return FAIL(error, "it is nested deeper than the limit of %d", ABI_DEPTH_LIMIT);
}

static bool within_limits(const AbiType *type, Error *error) {
    if (depth_of(type) > ABI_DEPTH_LIMIT) return too_deep(error);
    if (smallest_size(type) - (type->dynamic ? WORD_SIZE : 0) > ABI_SIZE_LIMIT)
        return FAIL(error, "its encoding is over the limit of %d bytes", ABI_SIZE_LIMIT);
    return true;
}

static AbiType type_of(AbiKind kind, bool dynamic, size_t static_size, const char *canonical) {
    return (AbiType){.kind = kind,
                     .dynamic = dynamic,
                     .head_size = dynamic ? WORD_SIZE : static_size,
                     .canonical = canonical,
                     .name = "",
                     .internal_type = ""};
}

// The fields must live as long as the arena.
static bool make_tuple(Arena *arena, AbiType *tuple, const AbiType *fields, size_t count, Error *error) {
    Text canonical = {0};
    size_t size = 0;
    bool dynamic = false;
    text_add(&canonical, "(");
    for (size_t i = 0; i < count; i++) {
        text_printf(&canonical, "%s%s", i ? "," : "", fields[i].canonical);
        size += fields[i].head_size;
        dynamic |= fields[i].dynamic;
    }
    text_add(&canonical, ")");
    *tuple = type_of(ABI_TUPLE, dynamic, size, text_finish(&canonical, arena));
    tuple->items = fields;
    tuple->count = count;
    return within_limits(tuple, error);
}

static bool skip(Parser *parser, const char *expected) {
    if (!string_starts_with(parser->next, expected)) return false;
    parser->next += strlen(expected);
    return true;
}

static bool skip_mark(Parser *parser, const char *mark) {
    parser->next += strspn(parser->next, " ");
    return skip(parser, mark);
}

static bool expect(Parser *parser, const char *mark) {
    return skip_mark(parser, mark) || FAIL(parser->error, "a \"%s\" is missing", mark);
}

// Leaves `number` as it is if no digit follows. Saturates just past ABI_SIZE_LIMIT, above every valid number.
static bool read_number(Parser *parser, unsigned *number) {
    size_t digits = strspn(parser->next, "0123456789");
    if (!digits) return false;
    for (*number = 0; digits--; parser->next++)
        *number = MIN(*number * 10 + (unsigned)(*parser->next - '0'), ABI_SIZE_LIMIT + 1);
    return true;
}

static bool make_scalar(AbiType *type, AbiKind kind, unsigned bits, const char *canonical) {
    *type = type_of(kind, false, WORD_SIZE, canonical);
    type->bits = bits;
    return kind == ABI_BOOL || (bits && bits % 8 == 0 && bits <= WORD_BITS);
}

static bool read_numeric(Parser *parser, AbiType *type) {
    const char *sign = skip(parser, "u") ? "u" : "";
    AbiKind kind = sign[0] ? ABI_UINT : ABI_INT;
    if (skip(parser, "int")) {
        unsigned bits = WORD_BITS;
        read_number(parser, &bits);
        return make_scalar(type, kind, bits, arena_printf(parser->arena, "%sint%u", sign, bits));
    }
    unsigned bits = 128, decimals = 18;
    if (!skip(parser, "fixed")) return false;
    if (read_number(parser, &bits) && !(skip(parser, "x") && read_number(parser, &decimals))) return false;
    return decimals <= 80 &&
           make_scalar(type, kind, bits, arena_printf(parser->arena, "%sfixed%ux%u", sign, bits, decimals));
}

static bool read_named(Parser *parser, AbiType *type) {
    if (skip(parser, "address")) return make_scalar(type, ABI_ADDRESS, 8 * ADDRESS_SIZE, "address");
    if (skip(parser, "bool")) return make_scalar(type, ABI_BOOL, 1, "bool");
    if (skip(parser, "function")) return make_scalar(type, ABI_FIXED_BYTES, 8 * 24, "function");
    unsigned size = 0;
    if (skip(parser, "bytes")) {
        if (read_number(parser, &size))
            return make_scalar(type, ABI_FIXED_BYTES, 8 * size, arena_printf(parser->arena, "bytes%u", size));
        *type = type_of(ABI_BYTES, true, 0, "bytes");
    } else if (skip(parser, "byte")) {
        return make_scalar(type, ABI_FIXED_BYTES, 8, "bytes1");
    } else if (skip(parser, "string")) {
        *type = type_of(ABI_STRING, true, 0, "string");
    } else if (parser->components && skip(parser, "tuple")) {
        *type = *parser->components;
    } else {
        return read_numeric(parser, type);
    }
    return true;
}

static bool parse_named(Parser *parser, AbiType *type) {
    const char *start = parser->next;
    size_t length = strcspn(start, "()[], ");
    if (read_named(parser, type) && parser->next == start + length) return true;
    return FAIL(parser->error, length ? "no such ABI type" : "a type is missing");
}

static bool parse_type(Parser *parser, AbiType *type);

// After the opening parenthesis.
static bool parse_tuple(Parser *parser, AbiType *tuple) {
    if (skip_mark(parser, ")")) return make_tuple(parser->arena, tuple, NULL, 0, parser->error);
    if (++parser->depth > ABI_DEPTH_LIMIT) return too_deep(parser->error);
    VECTOR(AbiType) fields = {0};
    bool parsed;
    do parsed = parse_type(parser, vector_add(&fields));
    while (parsed && skip_mark(parser, ","));
    parser->depth--;
    parsed = parsed && expect(parser, ")") &&
             make_tuple(parser->arena, tuple, ARENA_COPY_ITEMS(parser->arena, fields), fields.count, parser->error);
    vector_free(&fields);
    return parsed;
}

// After the opening bracket: makes the type an array of what it was.
static bool parse_array(Parser *parser, AbiType *type) {
    // Otherwise a few bytes of data could stand for any number of elements.
    if (!type->head_size) return FAIL(parser->error, "the elements of an array cannot be empty");
    const AbiType *element = arena_copy(parser->arena, type, sizeof *type);
    unsigned length = 0;
    if (read_number(parser, &length))
        *type = type_of(ABI_FIXED_ARRAY, element->dynamic, length * element->head_size,
                        arena_printf(parser->arena, "%s[%u]", element->canonical, length));
    else
        *type = type_of(ABI_ARRAY, true, 0, arena_printf(parser->arena, "%s[]", element->canonical));
    type->items = element;
    type->count = length;
    return expect(parser, "]") && within_limits(type, parser->error);
}

static bool parse_type(Parser *parser, AbiType *type) {
    bool parsed = skip_mark(parser, "(") ? parse_tuple(parser, type) : parse_named(parser, type);
    while (parsed && skip_mark(parser, "[")) parsed = parse_array(parser, type);
    return parsed;
}

static bool parse_whole(Arena *arena, AbiType *type, const char *text, const AbiType *components, Error *error) {
    Parser parser = {.arena = arena, .next = text, .components = components, .error = error};
    if (parse_type(&parser, type) && (!*parser.next || FAIL(error, "unexpected text follows the type"))) return true;
    enum { SHOWN = 80 };
    size_t length = strlen(text);
    Text shown = {0};
    text_add_escaped(&shown, (Bytes){(const uint8_t *)text, MIN(length, SHOWN)}, "");
    return FAIL_WITHIN(error, "type \"%s%s\"", text_finish(&shown, arena), length > SHOWN ? "..." : "");
}

const AbiType *abi_type_parse(Arena *arena, const char *text, Error *error) {
    AbiType *type = ARENA_NEW(arena, AbiType);
    return parse_whole(arena, type, text, NULL, error) ? type : NULL;
}

static const char *optional_string(Arena *arena, const json_t *object, const char *key) {
    const char *string = json_string_at(object, key);
    return string ? arena_string(arena, string) : "";
}

// Of a name in camel case or with underscores.
static uint64_t noun_of(const char *name) {
    uint64_t hash = 0;
    for (const char *at = name; *at; at++) {
        bool starts_word = at > name && (at[-1] == '_' || (isupper((uint8_t)*at) && islower((uint8_t)at[-1])));
        hash = hash_mix(starts_word ? 0 : hash, (uint64_t)tolower((uint8_t)*at));
    }
    return hash;
}

static bool parse_parameter(Arena *arena, AbiType *type, const json_t *parameter, Error *error) {
    const char *text = json_string_at(parameter, "type");
    if (!text) return FAIL(error, "a parameter has no \"type\"");
    const AbiType *components = NULL;
    if (string_starts_with(text, "tuple")) {
        const json_t *fields = json_at(parameter, "components");
        if (!json_is_array(fields)) return FAIL(error, "a tuple has no \"components\"");
        components = abi_type_of_parameters(arena, fields, error);
        if (!components) return false;
    }
    if (!parse_whole(arena, type, text, components, error)) return false;
    type->name = optional_string(arena, parameter, "name");
    type->noun = noun_of(type->name);
    type->internal_type = optional_string(arena, parameter, "internalType");
    type->indexed = json_is_true(json_at(parameter, "indexed"));
    return true;
}

const AbiType *abi_type_of_parameters(Arena *arena, const json_t *parameters, Error *error) {
    if (parameters && !json_is_null(parameters) && !json_is_array(parameters)) {
        error_format(error, "the parameters are not a list");
        return NULL;
    }
    size_t count = json_array_size(parameters);
    AbiType *fields = ARENA_ARRAY(arena, AbiType, count), *tuple = ARENA_NEW(arena, AbiType);
    for (size_t i = 0; i < count; i++)
        if (!parse_parameter(arena, &fields[i], json_array_get(parameters, i), error)) return NULL;
    return make_tuple(arena, tuple, fields, count, error) ? tuple : NULL;
}

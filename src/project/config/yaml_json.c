#include "project/config/yaml_json.h"

#include <strings.h>
#include <yaml.h>

#include "base/file.h"

// Aliases can make a document circular, or vast.
enum { DEPTH_LIMIT = 32, NODE_LIMIT = 1 << 20 };

typedef struct Converter {
    yaml_document_t document;
    size_t nodes;
} Converter;

static json_t *convert_scalar(const yaml_node_t *node) {
    const char *text = (const char *)node->data.scalar.value;
    bool is_null = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!*text || string_equal(text, "~") || strcasecmp(text, "null") == 0);
    return is_null ? json_null() : json_string(text);
}

// Null past a limit, or for a key that is not a scalar.
static json_t *convert(Converter *converter, int index, unsigned depth) {
    const yaml_node_t *node = yaml_document_get_node(&converter->document, index);
    if (depth > DEPTH_LIMIT || ++converter->nodes > NODE_LIMIT) return NULL;
    if (node->type == YAML_SCALAR_NODE) return convert_scalar(node);
    json_t *result = node->type == YAML_SEQUENCE_NODE ? json_array() : json_object();
    bool failed = false;
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const int *item = node->data.sequence.items.start; !failed && item < node->data.sequence.items.top; item++)
            failed = json_array_append_new(result, convert(converter, *item, depth + 1));
    } else {
        const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
        for (; !failed && pair < node->data.mapping.pairs.top; pair++) {
            const yaml_node_t *key = yaml_document_get_node(&converter->document, pair->key);
            failed = key->type != YAML_SCALAR_NODE || json_object_set_new(result, (const char *)key->data.scalar.value,
                                                                          convert(converter, pair->value, depth + 1));
        }
    }
    if (!failed) return result;
    json_decref(result);
    return NULL;
}

static json_t *parse(const char *text, const char *path, Error *error) {
    yaml_parser_t parser;
    Converter converter = {0};
    json_t *result = NULL;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (yaml_parser_load(&parser, &converter.document)) {
        result = yaml_document_get_root_node(&converter.document) ? convert(&converter, 1, 0) : json_null();
        if (!result) error_format(error, "%s is nested too deeply, or has a key that is not text", path);
        yaml_document_delete(&converter.document);
    } else {
        error_format(error, "%s:%zu:%zu: not valid YAML: %s", path, parser.problem_mark.line + 1,
                     parser.problem_mark.column + 1, parser.problem ? parser.problem : "out of memory");
    }
    yaml_parser_delete(&parser);
    return json_is_null(result) ? json_object() : result;
}

json_t *yaml_read_as_json(const char *path, Error *error) {
    Arena arena = {0};
    const char *text = file_read_text(&arena, path, error);
    json_t *document = text ? parse(text, path, error) : NULL;
    arena_free(&arena);
    return document;
}

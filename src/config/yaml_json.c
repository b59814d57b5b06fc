#include "config/yaml_json.h"

#include <strings.h>
#include <yaml.h>

#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/vector.h"

// Aliases can make a document vast, and libyaml slows down as nesting deepens. So its events are taken one by one.
enum { DEPTH_LIMIT = 32, NODE_LIMIT = 1 << 16 };

// How much a value holds, with its aliases written out.
typedef struct Extent {
    size_t nodes, bytes;
    unsigned depth;
} Extent;

typedef struct Anchor {
    json_t *value;
    Extent extent;
} Anchor;

typedef struct Converter {
    const char *text, *path;
    Error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    Extent total; // so far; its depth is the greatest within the value under way
    VECTOR(Anchor) anchors;
    Map anchor_indices; // by the hash of the name
} Converter;

static bool fail_at(Converter *converter, yaml_mark_t mark) {
    return FAIL_WITHIN(converter->error, "%s:%zu:%zu", converter->path, mark.line + 1, mark.column + 1);
}

static bool advance(Converter *converter) {
    const yaml_parser_t *parser = &converter->parser;
    yaml_event_delete(&converter->event);
    if (yaml_parser_parse(&converter->parser, &converter->event)) return true;
    error_format(converter->error, "not valid YAML: %s", parser->problem ? parser->problem : "out of memory");
    if (parser->error != YAML_READER_ERROR) return fail_at(converter, parser->problem_mark);
    return FAIL_WITHIN(converter->error, "%s:%zu", converter->path,
                       string_line_at(converter->text, parser->problem_offset));
}

static bool add_extent(Converter *converter, Extent extent, unsigned depth) {
    Extent *total = &converter->total;
    *total =
        (Extent){total->nodes + extent.nodes, total->bytes + extent.bytes, MAX(total->depth, depth + extent.depth)};
    if (total->depth > DEPTH_LIMIT)
        error_format(converter->error, "it is nested deeper than the limit of %d", DEPTH_LIMIT);
    else if (total->nodes > NODE_LIMIT || total->bytes > TEXT_SIZE_LIMIT)
        error_format(converter->error, "with its aliases written out, it is over the limit of %d values or %d MiB",
                     NODE_LIMIT, TEXT_SIZE_LIMIT >> 20);
    else
        return true;
    return fail_at(converter, converter->event.start_mark);
}

static json_t *refuse(Converter *converter, const char *problem) {
    error_format(converter->error, "%s", problem);
    fail_at(converter, converter->event.start_mark);
    return NULL;
}

static json_t *convert_alias(Converter *converter, unsigned depth) {
    const MapValue *index =
        map_find(&converter->anchor_indices, hash_string((const char *)converter->event.data.alias.anchor));
    if (!index) return refuse(converter, "not valid YAML: no value that ends before this alias has its anchor");
    const Anchor *anchor = &converter->anchors.items[index->number];
    return add_extent(converter, anchor->extent, depth) ? json_incref(anchor->value) : NULL;
}

static json_t *convert_scalar(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!*text || string_equal(text, "~") || strcasecmp(text, "null") == 0);
    return is_null ? json_null() : memory_checked(json_string_nocheck(text));
}

static json_t *convert(Converter *converter, unsigned depth);

static bool add_member(Converter *converter, json_t *object, unsigned depth) {
    json_t *key = convert(converter, depth);
    if (!key) return false;
    const char *name = json_is_null(key) ? "null" : json_string_value(key);
    if (!name) refuse(converter, "a key is not text");
    bool added = name && advance(converter) && !json_object_set_new_nocheck(object, name, convert(converter, depth));
    json_decref(key);
    return added;
}

static json_t *convert_collection(Converter *converter, unsigned depth) {
    bool is_list = converter->event.type == YAML_SEQUENCE_START_EVENT;
    json_t *result = is_list ? json_array() : json_object();
    while (advance(converter)) {
        if (converter->event.type == (is_list ? YAML_SEQUENCE_END_EVENT : YAML_MAPPING_END_EVENT)) return result;
        if (is_list ? json_array_append_new(result, convert(converter, depth + 1))
                    : !add_member(converter, result, depth + 1))
            break;
    }
    json_decref(result);
    return NULL;
}

// The value that starts at the current event, which becomes its last. Null after an error.
static json_t *convert(Converter *converter, unsigned depth) {
    const yaml_event_t *event = &converter->event;
    if (event->type == YAML_ALIAS_EVENT) return convert_alias(converter, depth);
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    const yaml_char_t *anchor = is_scalar                                  ? event->data.scalar.anchor
                                : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                           : event->data.mapping_start.anchor;
    bool has_anchor = anchor;
    uint64_t key = anchor ? hash_string((const char *)anchor) : 0;
    Extent before = converter->total, *total = &converter->total;
    total->depth = depth;
    if (!add_extent(converter, (Extent){.nodes = 1, .bytes = is_scalar ? event->data.scalar.length : 0}, depth))
        return NULL;
    json_t *value = is_scalar ? convert_scalar(event) : convert_collection(converter, depth);
    if (value && has_anchor) {
        Extent extent = {total->nodes - before.nodes, total->bytes - before.bytes, total->depth - depth};
        map_at(&converter->anchor_indices, key)->number = converter->anchors.count;
        vector_push(&converter->anchors, (Anchor){json_incref(value), extent});
    }
    total->depth = MAX(total->depth, before.depth);
    return value;
}

static json_t *convert_document(Converter *converter) {
    do {
        if (!advance(converter)) return NULL;
    } while (converter->event.type == YAML_STREAM_START_EVENT || converter->event.type == YAML_DOCUMENT_START_EVENT);
    json_t *document = converter->event.type == YAML_STREAM_END_EVENT ? json_null() : convert(converter, 0);
    return json_is_null(document) ? json_object() : document;
}

static json_t *parse(const char *text, const char *path, Error *error) {
    Converter converter = {.text = text, .path = path, .error = error};
    yaml_parser_initialize(&converter.parser);
    yaml_parser_set_input_string(&converter.parser, (const unsigned char *)text, strlen(text));
    json_t *document = convert_document(&converter);
    FOR_EACH (anchor, &converter.anchors) json_decref(anchor->value);
    vector_free(&converter.anchors);
    map_free(&converter.anchor_indices);
    yaml_event_delete(&converter.event);
    yaml_parser_delete(&converter.parser);
    return document;
}

json_t *yaml_read_as_json(const char *path, Error *error) {
    Arena arena = {0};
    const char *text = file_read_text(&arena, path, error);
    json_t *document = text && file_check_utf8(text, path, error) ? parse(text, path, error) : NULL;
    arena_free(&arena);
    return document;
}

#include "analysis/source/ast.h"

#include <stdlib.h>

static bool holds(const json_t *node, Span span) {
    const char *range = json_string_value(json_object_get(node, "src")); // "offset:length:file"
    if (!range) return false;
    char *end;
    uint64_t offset = strtoull(range, &end, 10);
    if (*end != ':' || offset > span.offset) return false;
    return span.offset - offset + span.length <= strtoull(end + 1, NULL, 10);
}

static const json_t *child_at(const json_t *node, Span span) {
    const char *key;
    json_t *field, *item;
    size_t i;
    json_object_foreach((json_t *)node, key, field) {
        if (holds(field, span)) return field;
        json_array_foreach(field, i, item) {
            if (holds(item, span)) return item;
        }
    }
    return NULL;
}

const json_t *ast_node_at(Span span) {
    const json_t *node = span.source ? source_ast(span.source) : NULL, *child;
    while (node && !ast_is(node, "InlineAssembly") && (child = child_at(node, span))) node = child;
    return node;
}

// Reading solc's compact syntax tree. Any node may be null, or lack any field.
#pragma once

#include "base/text.h"
#include "project/source.h"

// The string at the path; "" if there is none.
static inline const char *ast_text(const json_t *node, const char *path) {
    const char *text = json_string_at(node, path);
    return text ? text : "";
}

static inline bool ast_is(const json_t *node, const char *node_type) {
    return string_equal(ast_text(node, "nodeType"), node_type);
}

// The innermost node that holds all of the span, taking an assembly block as a leaf. Null without a tree.
const json_t *ast_node_at(Span span);

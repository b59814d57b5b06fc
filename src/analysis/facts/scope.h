// What the names in a contract's syntax trees refer to, given its bases and overrides.
#pragma once

#include "analysis/source/ast.h"
#include "base/map.h"
#include "base/vector.h"
#include "project/project.h"

// Something declared in a file or a contract.
typedef struct Definition {
    const json_t *node;
    const json_t *owner; // its contract, or null
    const Source *source;
} Definition;

typedef struct NameScope {
    VECTOR(const json_t *) bases; // the contract first, in the order of overriding; null for one that has no tree
    bool lacks_base;
    Map by_reference, by_node, by_place;
    Arena arena;
} NameScope;

NameScope scope_new(const Project *project, const Contract *contract);
void scope_free(NameScope *scope);

// What an identifier or a member access names. Each of these gives null for what has no tree.
const Definition *scope_resolve(const NameScope *scope, const json_t *reference);

// The function of a user-defined operator.
const Definition *scope_operator(const NameScope *scope, const json_t *operation);

// The function that starts where the span does.
const Definition *scope_at(const NameScope *scope, Span span);

// The function or modifier that runs when this one is called by its bare name, or with `super` in the contract `after`.
const Definition *scope_override(const NameScope *scope, const Definition *declared, const json_t *after);

// The function, or the public variable, behind an entry of the ABI.
const Definition *scope_entry(const NameScope *scope, const AbiFunction *function);

Span definition_span(const Definition *definition);

static inline const char *ast_type(const json_t *node) {
    return ast_text(node, "typeDescriptions.typeString");
}

static inline const json_t *ast_parameters(const json_t *node) {
    return json_at(node, "parameters.parameters");
}

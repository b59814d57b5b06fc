#include "analysis/facts/scope.h"

#include "analysis/layout/reader.h"

// Each compilation numbers its nodes afresh, so an id counts only together with a name.
static uint64_t reference_key(const json_t *id, const char *name) {
    return hash_mix(hash_string(name), (uint64_t)json_integer_value(id));
}

static uint64_t place_key(Span span) {
    return hash_mix((uintptr_t)span.source, span.offset);
}

static const Definition *find(const Map *map, uint64_t key) {
    const MapValue *found = map_find(map, key);
    return found ? found->pointer : NULL;
}

static void keep_first(Map *map, uint64_t key, Definition *definition) {
    if (map_add(map, key)) map_at(map, key)->pointer = definition;
}

Span definition_span(const Definition *definition) {
    char *end;
    uint32_t offset = (uint32_t)strtoul(ast_text(definition->node, "src"), &end, 10);
    uint32_t length = *end == ':' ? (uint32_t)strtoul(end + 1, NULL, 10) : 0;
    return (Span){definition->source, offset, length, '-'};
}

static void index_members(NameScope *scope, const Source *source, const json_t *parent) {
    size_t i;
    const json_t *node, *owner = parent == source_ast(source) ? NULL : parent;
    json_array_foreach(json_object_get(parent, "nodes"), i, node) {
        Definition *definition = ARENA_NEW(&scope->arena, Definition);
        *definition = (Definition){node, owner, source};
        const json_t *id = json_object_get(node, "id");
        keep_first(&scope->by_reference, reference_key(id, ast_text(node, "name")), definition);
        keep_first(&scope->by_node, (uintptr_t)node, definition);
        index_members(scope, source, node);
        if (!ast_is(node, "FunctionDefinition")) continue;
        keep_first(&scope->by_place, place_key(definition_span(definition)), definition);
        if (!owner) keep_first(&scope->by_reference, reference_key(id, ""), definition);
    }
}

NameScope scope_new(const Project *project, const Contract *contract) {
    const json_t *definition = contract_definition(contract);
    NameScope scope = {.lacks_base = !definition};
    if (contract->source) index_members(&scope, contract->source, source_ast(contract->source));
    FOR_EACH (source, &project->sources)
        if (*source != contract->source) index_members(&scope, *source, source_ast(*source));
    LayoutReader reader = {.project = project, .contract = contract};
    size_t i;
    const json_t *id;
    json_array_foreach(json_at(definition, "linearizedBaseContracts"), i, id) {
        const json_t *base = layout_find_definition(&reader, json_integer_value(id), NULL);
        if (!ast_is(base, "ContractDefinition")) base = NULL;
        scope.lacks_base |= !base;
        vector_push(&scope.bases, base);
    }
    return scope;
}

void scope_free(NameScope *scope) {
    vector_free(&scope->bases);
    map_free(&scope->by_reference);
    map_free(&scope->by_node);
    map_free(&scope->by_place);
    arena_free(&scope->arena);
}

const Definition *scope_resolve(const NameScope *scope, const json_t *reference) {
    const json_t *id = json_object_get(reference, "referencedDeclaration");
    const char *name = ast_text(reference, ast_is(reference, "MemberAccess") ? "memberName" : "name");
    return json_is_integer(id) ? find(&scope->by_reference, reference_key(id, name)) : NULL;
}

const Definition *scope_operator(const NameScope *scope, const json_t *operation) {
    return find(&scope->by_reference, reference_key(json_object_get(operation, "function"), ""));
}

const Definition *scope_at(const NameScope *scope, Span span) {
    return find(&scope->by_place, place_key(span));
}

// Adds a type's name without its data location, which an override may change: "uint256[] memory" as "uint256[]".
static void add_type(Text *text, const char *type, bool as_in_abi) {
    bool is_contract = string_starts_with(type, "contract "), is_enum = string_starts_with(type, "enum ");
    size_t start = is_contract || is_enum || string_starts_with(type, "struct ") ? strcspn(type, " ") + 1 : 0;
    size_t length = start + strcspn(type + start, " [");
    if (as_in_abi && (is_contract || is_enum))
        text_add(text, is_contract ? "address" : "uint8");
    else
        text_append(text, type, string_starts_with(type, "mapping") ? strlen(type) : length);
    for (const char *bracket = type; (bracket = strchr(bracket, '[')); bracket++)
        text_append(text, bracket, strcspn(bracket, "]") + !!strchr(bracket, ']'));
}

// "(address,uint256)", to be freed.
static Text parameter_types(const json_t *function, bool as_in_abi) {
    Text text = {0};
    text_add(&text, "(");
    size_t i;
    const json_t *parameter;
    json_array_foreach(ast_parameters(function), i, parameter) {
        if (i) text_add(&text, ",");
        add_type(&text, ast_type(parameter), as_in_abi);
    }
    text_add(&text, ")");
    return text;
}

static bool overrides(const json_t *node, const json_t *declared) {
    if (node == declared) return true;
    if (!string_equal(ast_text(node, "name"), ast_text(declared, "name")) ||
        !ast_is(node, ast_text(declared, "nodeType")))
        return false;
    Text ours = parameter_types(node, false), theirs = parameter_types(declared, false);
    bool is_same = string_equal(ours.data, theirs.data);
    text_free(&ours);
    text_free(&theirs);
    return is_same;
}

const Definition *scope_override(const NameScope *scope, const Definition *declared, const json_t *after) {
    bool is_inherited = false;
    FOR_EACH (base, &scope->bases) is_inherited |= *base && *base == declared->owner;
    if (!is_inherited || string_equal(ast_text(declared->node, "visibility"), "private")) return declared;
    FOR_EACH (base, &scope->bases) {
        size_t i;
        const json_t *node;
        json_array_foreach(after ? NULL : json_object_get(*base, "nodes"), i, node) {
            if (json_is_object(json_object_get(node, "body")) && overrides(node, declared->node))
                return find(&scope->by_node, (uintptr_t)node);
        }
        if (*base == after) after = NULL;
    }
    return json_is_object(json_object_get(declared->node, "body")) ? declared : NULL;
}

// Before 0.6 the tree has no selectors. A struct is then not compared with its tuple.
static bool has_signature(const json_t *node, const AbiFunction *function) {
    if (json_array_size(ast_parameters(node)) != function->inputs->count) return false;
    Text types = parameter_types(node, true);
    const char *wanted = function->inputs->canonical;
    bool is_same = string_equal(types.data, wanted) || (strstr(types.data, "struct ") && strchr(wanted + 1, '('));
    text_free(&types);
    return is_same;
}

static bool implements(const json_t *node, const AbiFunction *function) {
    bool has_body = ast_is(node, "FunctionDefinition") && json_is_object(json_object_get(node, "body"));
    const char *name = ast_text(node, "name"), *kind = json_string_at(node, "kind");
    if (function->role != ABI_FUNCTION)
        return has_body && (kind ? string_equal(kind, function->name)
                                 : !*name && !json_is_true(json_object_get(node, "isConstructor")));
    if (!string_equal(name, function->name) || !(has_body || ast_is(node, "VariableDeclaration"))) return false;
    const char *selector = json_string_at(node, "functionSelector"), *visibility = ast_text(node, "visibility");
    if (selector) return strtoul(selector, NULL, 16) == function->selector;
    return (string_equal(visibility, "public") || string_equal(visibility, "external")) &&
           (!has_body || has_signature(node, function));
}

const Definition *scope_entry(const NameScope *scope, const AbiFunction *function) {
    FOR_EACH (base, &scope->bases) {
        size_t i;
        const json_t *node;
        json_array_foreach(json_object_get(*base, "nodes"), i, node) {
            if (implements(node, function)) return find(&scope->by_node, (uintptr_t)node);
        }
    }
    return NULL;
}

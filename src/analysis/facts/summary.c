#include "analysis/facts/summary.h"

#define READ ((Usage){.reads = true})
#define WRITE ((Usage){.writes = true})
#define UPDATE ((Usage){.reads = true, .writes = true})

typedef struct Walker {
    const NameScope *scope;
    Layout layout;
    const Definition *definition;
    Map locals; // their declarations, by id
    Summary summary;
} Walker;

static void walk(Walker *walker, const json_t *node, Usage usage);

static void walk_field(Walker *walker, const json_t *node, const char *field, Usage usage) {
    walk(walker, json_object_get(node, field), usage);
}

static void walk_children(Walker *walker, const json_t *node) {
    const char *key;
    json_t *child;
    json_object_foreach((json_t *)node, key, child) walk(walker, child, READ);
}

static void note(Walker *walker, StatePlace place, Usage usage) {
    vector_push(&walker->summary.uses, (Use){place, usage});
}

static bool is_pointer(const json_t *declaration) {
    const char *type = ast_type(declaration);
    return string_equal(ast_text(declaration, "storageLocation"), "storage") || string_starts_with(type, "mapping(") ||
           (string_equal(ast_text(declaration, "storageLocation"), "default") && strstr(type, " storage"));
}

// What giving a value to this parameter or local does with it: anything but a pointer takes a copy.
static Usage binding(const json_t *declaration) {
    return is_pointer(declaration) ? (Usage){.pointer = declaration} : READ;
}

static void declare(Walker *walker, const json_t *declarations) {
    size_t i;
    json_t *node;
    json_array_foreach(declarations, i, node) {
        if (json_is_object(node))
            map_at(&walker->locals, (uint64_t)json_integer_value(json_object_get(node, "id")))->pointer = node;
    }
}

static const json_t *local_of(const Walker *walker, const json_t *node) {
    if (ast_is(node, "VariableDeclaration")) return node;
    if (!ast_is(node, "Identifier")) return NULL;
    const MapValue *found =
        map_find(&walker->locals, (uint64_t)json_integer_value(json_object_get(node, "referencedDeclaration")));
    return found ? found->pointer : NULL;
}

// Writes to the target, which is a declaration or an expression, and says what that does with the value.
static Usage assign_to(Walker *walker, const json_t *target) {
    const json_t *local = local_of(walker, target);
    if (!local) walk(walker, target, WRITE);
    return binding(local);
}

static void assign_each(Walker *walker, const json_t *targets, const json_t *value) {
    const json_t *values = json_object_get(value, "components"), *target;
    bool is_paired = json_array_size(values) == json_array_size(targets);
    size_t i;
    json_array_foreach(targets, i, target) {
        if (is_paired)
            walk(walker, json_array_get(values, i), assign_to(walker, target));
        else
            note(walker, (StatePlace){.pointer = value}, assign_to(walker, target));
    }
    if (!is_paired) walk(walker, value, (Usage){.pointer = value});
}

static void use_variable(Walker *walker, const json_t *declaration, Usage usage) {
    if (!json_is_true(json_object_get(declaration, "constant")) &&
        !string_equal(ast_text(declaration, "mutability"), "immutable"))
        note(walker, (StatePlace){.variable = ast_text(declaration, "name")}, usage);
}

static bool is_function_of_kind(const json_t *node, const char *kind) {
    const char *type = ast_text(node, "typeDescriptions.typeIdentifier");
    return string_starts_with(type, "t_function_") && string_starts_with(type + strlen("t_function_"), kind);
}

static bool is_member_of(const json_t *node, const char *name) {
    return string_equal(ast_text(node, "expression.name"), name);
}

// True if it names a function that works on this contract's storage.
static bool is_own_function(const json_t *node) {
    return is_function_of_kind(node, "internal") || is_function_of_kind(node, "delegatecall") ||
           (is_function_of_kind(node, "external") && is_member_of(node, "this"));
}

static const Definition *reach(Walker *walker, const Definition *callee) {
    if (callee) vector_push(&walker->summary.callees, callee);
    walker->summary.calls_unseen |= !callee;
    return callee;
}

// Notes the function or modifier that a name stands for. Null if that cannot be seen.
static const Definition *reach_named(Walker *walker, const json_t *name) {
    const Definition *callee = scope_resolve(walker->scope, name);
    if (!callee) return reach(walker, NULL);
    if (ast_is(callee->node, "VariableDeclaration")) {
        use_variable(walker, callee->node, READ);
        return reach(walker, is_member_of(name, "this") ? callee : NULL);
    }
    if (is_member_of(name, "super")) {
        walker->summary.calls_unseen |= walker->scope->lacks_base; // it may come between
        return reach(walker, scope_override(walker->scope, callee, walker->definition->owner));
    }
    bool is_virtual = !ast_is(name, "MemberAccess") || is_member_of(name, "this");
    return reach(walker, is_virtual ? scope_override(walker->scope, callee, NULL) : callee);
}

// An identifier that is declared where there is no tree may be a variable of a base.
static void use_unseen(Walker *walker, const json_t *identifier, Usage usage) {
    static const char *const other_types[] = {"t_magic", "t_type", "t_function", "t_super", "t_module"};
    const char *name = ast_text(identifier, "name"), *type = ast_text(identifier, "typeDescriptions.typeIdentifier");
    if (!walker->scope->lacks_base || string_equal(name, "this") || string_equal(name, "_")) return;
    for (size_t i = 0; i < COUNT_OF(other_types); i++)
        if (string_starts_with(type, other_types[i])) return;
    FOR_EACH (variable, &walker->layout) {
        if (!string_equal(variable->name, name)) continue;
        note(walker, (StatePlace){.variable = variable->name}, usage);
        return;
    }
    walker->summary.is_opaque = true;
}

static void walk_identifier(Walker *walker, const json_t *node, Usage usage) {
    const json_t *local = local_of(walker, node);
    const Definition *definition = local ? NULL : scope_resolve(walker->scope, node);
    if (local) {
        if (is_pointer(local)) note(walker, (StatePlace){.pointer = local}, usage);
    } else if (definition && ast_is(definition->node, "VariableDeclaration")) {
        use_variable(walker, definition->node, usage);
    } else if (is_own_function(node)) {
        reach_named(walker, node); // whoever takes a function may call it
    } else if (!definition) {
        use_unseen(walker, node, usage);
    }
}

static void walk_member(Walker *walker, const json_t *node, Usage usage) {
    const Definition *definition = scope_resolve(walker->scope, node);
    if (string_equal(ast_text(node, "memberName"), "selector") && is_own_function(json_at(node, "expression"))) return;
    if (definition && is_own_function(node))
        reach_named(walker, node);
    else if (definition && ast_is(definition->node, "VariableDeclaration") && !is_function_of_kind(node, ""))
        use_variable(walker, definition->node, usage); // Base.variable
    else
        walk_field(walker, node, "expression", usage);
}

static void walk_index(Walker *walker, const json_t *node, Usage usage) {
    const char *type = ast_type(json_object_get(node, "baseExpression"));
    usage.reads |= string_starts_with(type, "bytes ") || string_ends_with(type, "[] storage ref") ||
                   string_ends_with(type, "[] storage pointer"); // its length is checked
    walk_field(walker, node, "baseExpression", usage);
    walk_field(walker, node, "indexExpression", READ);
}

static const json_t *parameter_for(const json_t *parameters, size_t position, const json_t *name) {
    size_t i;
    const json_t *parameter;
    json_array_foreach(name ? parameters : NULL, i, parameter) {
        if (json_equal(json_object_get(parameter, "name"), name)) return parameter;
    }
    return json_array_get(parameters, position);
}

// Code that cannot be seen may write to a struct or a mapping that it is given.
static Usage unseen_binding(const json_t *function, const json_t *argument) {
    const char *type = ast_type(argument), *signature = ast_type(function);
    bool is_shared =
        string_starts_with(type, "mapping(") || (string_starts_with(type, "struct ") && strstr(type, " storage"));
    return is_shared && !strstr(signature, ") view") && !strstr(signature, ") pure") ? UPDATE : READ;
}

static void walk_own_call(Walker *walker, const json_t *call, const json_t *name, Usage usage) {
    const Definition *callee = reach_named(walker, name);
    const json_t *parameters = callee ? ast_parameters(callee->node) : NULL;
    const json_t *arguments = json_object_get(call, "arguments"), *object = json_object_get(name, "expression"), *node;
    size_t i, bound = json_array_size(parameters) > json_array_size(arguments); // by `using for`
    walk(walker, object,
         !callee ? unseen_binding(name, object)
         : bound ? binding(json_array_get(parameters, 0))
                 : READ);
    json_array_foreach(arguments, i, node) {
        const json_t *parameter = parameter_for(parameters, bound + i, json_array_get(json_at(call, "names"), i));
        walk(walker, node, callee ? binding(parameter) : unseen_binding(name, node));
    }
    json_array_foreach(callee ? json_at(callee->node, "returnParameters.parameters") : NULL, i, node) {
        if (is_pointer(node)) note(walker, (StatePlace){.pointer = node}, usage);
    }
    walker->summary.is_opaque |= !callee && strstr(ast_type(call), " storage");
}

static void walk_call(Walker *walker, const json_t *node, Usage usage) {
    const json_t *name = json_object_get(node, "expression");
    bool resizes = is_function_of_kind(name, "arraypush") || is_function_of_kind(name, "arraypop") ||
                   is_function_of_kind(name, "bytearraypush");
    walker->summary.decisions += is_function_of_kind(name, "require") || is_function_of_kind(name, "assert");
    if (string_equal(ast_text(node, "kind"), "typeConversion")) {
        walk_field(walker, node, "arguments", usage);
    } else if (is_own_function(name)) {
        if (!ast_is(name, "Identifier") && !ast_is(name, "MemberAccess")) walk(walker, name, READ);
        walk_own_call(walker, node, name, usage);
    } else {
        walk(walker, name, resizes ? (Usage){true, true, usage.pointer} : READ);
        walk_field(walker, node, "arguments", READ);
    }
}

static void walk_modifier(Walker *walker, const json_t *node, Usage usage) {
    walk_own_call(walker, node, json_object_get(node, "modifierName"), usage);
}

static void walk_assignment(Walker *walker, const json_t *node, Usage usage) {
    const json_t *target = json_object_get(node, "leftHandSide"), *value = json_object_get(node, "rightHandSide");
    if (!string_equal(ast_text(node, "operator"), "=")) {
        walk(walker, target, UPDATE);
        walk(walker, value, READ);
    } else if (ast_is(target, "TupleExpression")) {
        assign_each(walker, json_object_get(target, "components"), value);
    } else {
        walk(walker, value, assign_to(walker, target));
        if (usage.pointer && is_pointer(local_of(walker, target))) walk(walker, target, usage);
    }
}

static void walk_declaration(Walker *walker, const json_t *node, Usage usage UNUSED) {
    const json_t *declarations = json_object_get(node, "declarations"), *value = json_object_get(node, "initialValue");
    if (json_is_object(value))
        assign_each(walker, declarations, value);
    else // before 0.5, a pointer without a value points at slot 0
        walker->summary.is_opaque |= is_pointer(json_array_get(declarations, 0));
}

static void walk_return(Walker *walker, const json_t *node, Usage usage UNUSED) {
    const json_t *value = json_object_get(node, "expression");
    const json_t *results = json_at(walker->definition->node, "returnParameters.parameters");
    if (json_array_size(results) && json_is_object(value))
        assign_each(walker, results, value);
    else
        walk(walker, value, READ);
}

static void walk_operation(Walker *walker, const json_t *node, Usage usage UNUSED) {
    const char *symbol = ast_text(node, "operator");
    walker->summary.decisions += string_equal(symbol, "&&") || string_equal(symbol, "||");
    if (json_is_integer(json_object_get(node, "function"))) reach(walker, scope_operator(walker->scope, node));
    if (string_equal(symbol, "delete"))
        walk_field(walker, node, "subExpression", WRITE);
    else if (string_equal(symbol, "++") || string_equal(symbol, "--"))
        walk_field(walker, node, "subExpression", UPDATE);
    else
        walk_children(walker, node);
}

static void walk_conditional(Walker *walker, const json_t *node, Usage usage) {
    walker->summary.decisions++;
    walk_field(walker, node, "condition", READ);
    walk_field(walker, node, "trueExpression", usage);
    walk_field(walker, node, "falseExpression", usage);
}

static void walk_tuple(Walker *walker, const json_t *node, Usage usage) {
    walk_field(walker, node, "components", usage);
}

static void walk_decision(Walker *walker, const json_t *node, Usage usage UNUSED) {
    walker->summary.decisions += !json_is_string(json_object_get(node, "value")); // but for a switch's default
    walk_children(walker, node);
}

static void walk_try(Walker *walker, const json_t *node, Usage usage UNUSED) {
    walker->summary.decisions += (unsigned)MAX(json_array_size(json_object_get(node, "clauses")), 1) - 1;
    walk_children(walker, node);
}

static void walk_assembly(Walker *walker, const json_t *node, Usage usage UNUSED) {
    walker->summary.is_opaque = true;
    walk_field(walker, node, "AST", READ);
}

static const struct {
    const char *node_type;
    void (*walk)(Walker *walker, const json_t *node, Usage usage);
} RULES[] = {
    {"Identifier", walk_identifier},
    {"MemberAccess", walk_member},
    {"IndexAccess", walk_index},
    {"FunctionCall", walk_call},
    {"BinaryOperation", walk_operation},
    {"UnaryOperation", walk_operation},
    {"Assignment", walk_assignment},
    {"VariableDeclarationStatement", walk_declaration},
    {"Return", walk_return},
    {"ModifierInvocation", walk_modifier},
    {"Conditional", walk_conditional},
    {"TupleExpression", walk_tuple},
    {"TryStatement", walk_try},
    {"InlineAssembly", walk_assembly},
    {"IfStatement", walk_decision},
    {"ForStatement", walk_decision},
    {"WhileStatement", walk_decision},
    {"DoWhileStatement", walk_decision},
    {"YulIf", walk_decision},
    {"YulForLoop", walk_decision},
    {"YulCase", walk_decision},
};

// Takes a node, a list of them, or any other field.
static void walk(Walker *walker, const json_t *node, Usage usage) {
    size_t i;
    const json_t *item;
    json_array_foreach(node, i, item) walk(walker, item, usage);
    const char *node_type = json_string_value(json_object_get(node, "nodeType"));
    if (!node_type) return;
    for (i = 0; i < COUNT_OF(RULES); i++) {
        if (!string_equal(node_type, RULES[i].node_type)) continue;
        RULES[i].walk(walker, node, usage);
        return;
    }
    walk_children(walker, node);
}

// The fields of a node come in any order, so a loop's body may come before its counter: all are declared first.
static void declare_all(Walker *walker, const json_t *node) {
    static const char *const nesting[] = {"body",  "statements", "trueBody", "falseBody", "initializationExpression",
                                          "block", "clauses"};
    size_t i;
    const json_t *item;
    json_array_foreach(node, i, item) declare_all(walker, item);
    if (!json_is_object(node)) return;
    declare(walker, json_object_get(node, "declarations"));
    declare(walker, ast_parameters(node));
    for (i = 0; i < COUNT_OF(nesting); i++) declare_all(walker, json_object_get(node, nesting[i]));
}

Summary summary_of(const NameScope *scope, Layout layout, const Definition *definition) {
    Walker walker = {.scope = scope, .layout = layout, .definition = definition};
    const json_t *node = definition->node;
    if (ast_is(node, "VariableDeclaration")) use_variable(&walker, node, READ);
    declare_all(&walker, node);
    declare(&walker, json_at(node, "returnParameters.parameters"));
    walk_field(&walker, node, "modifiers", READ);
    walk_field(&walker, node, "body", READ);
    map_free(&walker.locals);
    return walker.summary;
}

void summary_free(Summary *summary) {
    vector_free(&summary->uses);
    vector_free(&summary->callees);
}

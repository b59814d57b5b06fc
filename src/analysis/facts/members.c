#include "analysis/facts/members.h"

#include "analysis/facts/scope.h"

static bool classify(const json_t *node, MemberKind *kind) {
    if (ast_is(node, "VariableDeclaration"))
        *kind = MEMBER_VARIABLE;
    else if (ast_is(node, "StructDefinition") || ast_is(node, "EnumDefinition"))
        *kind = MEMBER_TYPE;
    else if (string_equal(ast_text(node, "kind"), "constructor") || json_is_true(json_at(node, "isConstructor")))
        *kind = MEMBER_CONSTRUCTOR;
    else
        return false;
    return true;
}

Members members_of(Arena *arena, const Project *project, const Contract *contract) {
    NameScope scope = scope_new(project, contract);
    VECTOR(Member) all = {0};
    FOR_EACH (base, &scope.bases) {
        size_t i;
        const json_t *node;
        json_array_foreach(json_at(*base, "nodes"), i, node) {
            MemberKind kind;
            const MapValue *definition = map_find(&scope.by_node, (uintptr_t)node);
            if (definition && classify(node, &kind))
                vector_push(&all, (Member){kind, ast_text(node, "name"), ast_text(*base, "name"),
                                           definition_span(definition->pointer)});
        }
    }
    Members members = {ARENA_COPY_ITEMS(arena, all), all.count};
    vector_free(&all);
    scope_free(&scope);
    return members;
}

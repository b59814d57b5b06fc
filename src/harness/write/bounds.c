#include "harness/write/bounds.h"

#include "subject/parameter.h"

Bound bound_of_value(Arena *arena, const AbiValue *value) {
    Bound bound = {BOUND_FIXED, value, ARENA_ARRAY(arena, Bound, value->count), .count = value->count};
    for (size_t i = 0; i < value->count; i++) bound.items[i] = bound_of_value(arena, &value->items[i]);
    return bound;
}

bool bound_is_constant(const Bound *bound) {
    FOR_EACH (item, bound)
        if (!bound_is_constant(item)) return false;
    return bound->count || bound->kind == BOUND_FIXED || (bound->kind == BOUND_AMONG && bound->choices.count == 1);
}

bool wants_contract(const AbiType *type) {
    return string_starts_with(type->internal_type, "contract ") || parameter_is_token(type);
}

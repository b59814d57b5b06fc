#include "subject/arguments.h"

const AbiType SELECTOR_TYPE = {.kind = ABI_FIXED_BYTES, .bits = 8 * SELECTOR_SIZE, .name = "", .internal_type = ""};

const Function *arguments_decode_inner(Arena *arena, AbiValue *arguments, const Subject *subject, Bytes data) {
    const Function *function = data.data && data.size % WORD_SIZE == SELECTOR_SIZE
                                   ? subject_find_selector(subject, abi_selector_of(data))
                                   : NULL;
    bool is_call = function && abi_decode(arena, arguments, function->abi->inputs, bytes_after(data, SELECTOR_SIZE)) &&
                   bytes_equal(abi_encode(arena, function->abi->prefix, arguments), data);
    return is_call ? function : NULL;
}

const Function *arguments_callee(const Subject *subject, const AbiValue *value) {
    return value->type->kind == ABI_BYTES && value->count
               ? subject_find_selector(subject, abi_selector_of(value->bytes))
               : NULL;
}

static void expand(Arena *arena, const Subject *subject, AbiValue *value, unsigned depth) {
    AbiValue inner;
    if (value->type->kind == ABI_BYTES && depth < INNER_LIMIT &&
        arguments_decode_inner(arena, &inner, subject, value->bytes)) {
        value->bytes.size = SELECTOR_SIZE;
        value->items = arena_copy(arena, &inner, sizeof inner);
        value->count = 1;
        depth++;
    }
    if (value->type->dynamic)
        FOR_EACH (item, value) expand(arena, subject, item, depth);
}

bool arguments_decode(Arena *arena, AbiValue *arguments, const Subject *subject, const Call *call) {
    if (!abi_decode(arena, arguments, call->function->abi->inputs, call_arguments(call))) return false;
    expand(arena, subject, arguments, 0);
    return true;
}

AbiValue arguments_collapse(Arena *arena, AbiValue value) {
    if (!value.type->dynamic || !value.count) return value;
    value.items = ARENA_COPY_ITEMS(arena, value);
    FOR_EACH (item, &value) *item = arguments_collapse(arena, *item);
    if (value.type->kind != ABI_BYTES) return value;
    return (AbiValue){.type = value.type, .bytes = abi_encode(arena, value.bytes, value.items)};
}

static uint32_t distance(uint32_t a, uint32_t b) {
    return a < b ? b - a : a - b;
}

// Moves a recipe to the nearest leaf of its old parameter that still holds its old word. False if there is none.
static bool follow(Recipe *recipe, const Call *old, const AbiLeaves *were, const Call *call, const AbiLeaves *are) {
    const AbiLeaf *was = NULL, *nearest = NULL;
    FOR_EACH (leaf, were)
        if (leaf->offset == recipe->place) was = leaf;
    if (!was) return recipe->place == RECIPE_FOR_VALUE;
    FOR_EACH (leaf, are)
        if (leaf->type == was->type && leaf->size == was->size &&
            word_equal(word_at(call_arguments(call), leaf->offset), word_at(call_arguments(old), was->offset)) &&
            (!nearest || distance(leaf->offset, was->offset) < distance(nearest->offset, was->offset)))
            nearest = leaf;
    if (nearest) recipe->place = nearest->offset;
    return nearest;
}

void arguments_set(Arena *arena, const Subject *subject, Call *call, const AbiValue *arguments) {
    Call old = *call;
    AbiValue plain = arguments_collapse(arena, *arguments);
    call->data = abi_encode(arena, call->function->abi->prefix, &plain);
    if (!old.recipes.count) return;
    AbiLeaves were = {0}, are = {0};
    arguments_find_leaves(&were, subject, &old);
    arguments_find_leaves(&are, subject, call);
    Recipe *kept = ARENA_ARRAY(arena, Recipe, old.recipes.count);
    call->recipes = (Recipes){kept, 0};
    FOR_EACH (recipe, &old.recipes) {
        kept[call->recipes.count] = *recipe;
        call->recipes.count += follow(&kept[call->recipes.count], &old, &were, call, &are);
    }
    vector_free(&were);
    vector_free(&are);
}

// Replaces each inner call among the leaves, which are of `data`.
static void expand_leaves(AbiLeaves *leaves, const Subject *subject, Bytes data, unsigned depth) {
    for (size_t i = 0; i < leaves->count && depth < INNER_LIMIT; i++) {
        AbiLeaf leaf = leaves->items[i];
        if (LIKELY(leaf.type->kind != ABI_BYTES)) continue;
        Arena arena = {0};
        Bytes calldata = {data.data + leaf.offset, leaf.size}, arguments = bytes_after(calldata, SELECTOR_SIZE);
        const Function *function = arguments_decode_inner(&arena, &(AbiValue){0}, subject, calldata);
        arena_free(&arena);
        if (!function) continue;
        AbiLeaves inner = {0};
        abi_find_leaves(&inner, function->abi->inputs, arguments);
        expand_leaves(&inner, subject, arguments, depth + 1);
        vector_reserve(leaves, leaves->count + inner.count);
        memmove(leaves->items + i + inner.count, leaves->items + i, (leaves->count - i) * sizeof leaf);
        leaves->count += inner.count;
        leaves->items[i] = (AbiLeaf){&SELECTOR_TYPE, leaf.offset, SELECTOR_SIZE};
        FOR_EACH (item, &inner)
            leaves->items[++i] = (AbiLeaf){item->type, leaf.offset + SELECTOR_SIZE + item->offset, item->size};
        vector_free(&inner);
    }
}

bool arguments_find_leaves(AbiLeaves *leaves, const Subject *subject, const Call *call) {
    const AbiType *inputs = call->function->abi->inputs;
    if (!abi_find_leaves(leaves, inputs, call_arguments(call))) return false;
    if (inputs->dynamic) expand_leaves(leaves, subject, call_arguments(call), 0);
    return true;
}

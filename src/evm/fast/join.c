// Merging paths.
//
// A JUMPDEST is translated once for each stack height and set of labels on the stack, which is what inlines internal
// functions and resolves their returns; and once for each shape of call, and for a few values of the free-memory
// pointer. Until a second edge leads to such a version, paths run straight through it and keep all they know. From then
// on they merge, each moving its words to a common layout.
#include "evm/fast/translator.h"

enum { DUPLICATION_LIMIT = 3, RECURSION_LIMIT = 3, POINTER_LIMIT = 4, WIDENING_LIMIT = 3 };

typedef struct Join {
    uint64_t first_edge;
    const Chunk *stack; // on that edge; later, the layout of the merged code
    Op *merged;         // null until a second edge arrives
    uint32_t widenings; // of the layout, each of which needs new merged code
} Join;

uint64_t join_context(const Translator *t) {
    uint64_t context = t->code->family;
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].kind == VALUE_LABEL) context = hash_mix(context, value_word(t, t->stack[i]).limb[0]);
    return context;
}

// Recursion would make a version for every depth and route, so its labels become ordinary words.
static bool forget_recursion(Translator *t) {
    Place newest = 0;
    uint32_t repeats = 0;
    for (uint32_t i = t->at.height; i--;) {
        if (t->stack[i].kind != VALUE_LABEL) continue;
        if (!newest) newest = t->stack[i].place;
        repeats += t->stack[i].place == newest;
    }
    if (repeats < RECURSION_LIMIT) return false;
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].kind == VALUE_LABEL) t->stack[i].kind = VALUE_CONSTANT;
    return true;
}

static uint64_t version_key(const Translator *t) {
    uint64_t key = hash_mix(hash_mix(t->program->registers, t->at.pc), t->at.height);
    key = hash_mix(key, (uint64_t)t->at.shape.selector << 32 | t->at.shape.size);
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].kind == VALUE_LABEL) key = hash_mix(key, (uint64_t)i << 32 | t->stack[i].place);
    return key;
}

// Forgets the free-memory pointer if it would make too many versions, or unroll a loop.
static bool forget_pointer(Translator *t, uint64_t key) {
    Map *joins = &t->cache->joins;
    if (!t->at.free_pointer || map_find(joins, hash_mix(key, t->at.free_pointer))) return false;
    if (map_at(joins, key)->number++ < (t->at.jumped_back ? 1 : POINTER_LIMIT)) return false;
    t->at.free_pointer = 0;
    return true;
}

static Op *emit_join(Translator *t) {
    near_hand_over(t);
    if (t->at.jumped_back) {
        Place loop = cache_add_word(t->cache);
        *(Loop *)cache_word(t->cache, loop) = (Loop){.key = hash_mix(join_context(t), t->at.pc), .milestone = 1};
        emit(t, KIND_TURN, (Op){.out = loop});
    }
    emit(t, KIND_CHARGE, (Op){.number = (uint32_t)take_gas(t)});
    note_last_branch(t);
    return emit(t, KIND_JOIN, (Op){0});
}

bool join_arrive(Translator *t) {
    bool must_merge = forget_recursion(t);
    uint64_t key = version_key(t), edge = t->at.came_from;
    must_merge |= forget_pointer(t, key);
    t->at.came_from = key = hash_mix(key, t->at.free_pointer);
    MapValue *known = map_at(&t->cache->joins, key);
    if (!known->pointer) {
        Join first = {.first_edge = edge, .stack = stack_save(t)};
        known->pointer = arena_copy(&t->cache->arena, &first, sizeof first);
    }
    Join *join = known->pointer;
    if (!must_merge && !join->merged && join->first_edge == edge) return true;
    // Where the arms of && or || meet only to test their result, each arm's comparison is worth keeping in view.
    if (!must_merge && t->at.duplicated < DUPLICATION_LIMIT && code_only_tests_a_flag(t->code, t->at.pc)) {
        t->at.duplicated++;
        return true;
    }
    Value known_stack[STACK_LIMIT], layout[STACK_LIMIT];
    stack_restore(t, known_stack, join->stack);
    bool is_first = !join->merged || !layout_fits(t, known_stack);
    if (is_first) layout_with(t, layout, join->widenings++ < WIDENING_LIMIT ? known_stack : NULL);
    layout_settle(t, is_first ? layout : known_stack);
    if (is_first) join->stack = stack_save(t);
    Op *op = emit_join(t);
    if (is_first) join->merged = t->start = t->cache->next_op;
    op_link(op, join->merged);
    t->at.last_branch = t->at.duplicated = 0;
    t->at.stops_guessing = false;
    return is_first;
}

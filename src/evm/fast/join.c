// Merging paths.
//
// A JUMPDEST is translated once for each stack height and set of labels on the stack, which is what inlines internal
// functions and resolves their returns; and for each shape of call and a few values of the free-memory pointer. Until a
// second edge leads to such a version, paths run straight through it and keep all they know. From then on they move
// each word to the register of its stack position, and merge.
#include "evm/fast/translator.h"

enum { DUPLICATION_LIMIT = 3, RECURSION_LIMIT = 3, POINTER_LIMIT = 4, SPARE_REGISTER = REGISTER_COUNT - 1 };

typedef struct Join {
    uint64_t first_edge;
    Op *merged; // null until a second edge arrives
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

static bool is_out_of_place(Translator *t, uint32_t i) {
    return t->stack[i].kind != VALUE_LABEL && t->stack[i].place != register_place(t, i);
}

static bool is_wanted(const Translator *t, Place place) {
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].place == place) return true;
    return false;
}

// Moves every word but the labels to the register of its stack position, as if all at once.
static void settle(Translator *t) {
    for (;;) {
        uint32_t blocked = STACK_LIMIT;
        bool moved = false;
        for (uint32_t i = 0; i < t->at.height; i++) {
            if (!is_out_of_place(t, i)) continue;
            Place home = register_place(t, i);
            if (is_wanted(t, home)) {
                blocked = i;
                continue;
            }
            emit(t, KIND_MOVE, (Op){.a = t->stack[i].place, .out = home});
            t->stack[i].place = home;
            moved = true;
        }
        if (blocked == STACK_LIMIT) break;
        if (moved) continue;
        // Only cycles are left. The spare register is live just inside this run of moves, so no call must save it.
        Place home = register_place(t, blocked), spare = t->program->registers + SPARE_REGISTER * (Place)sizeof(Word);
        emit(t, KIND_MOVE, (Op){.a = home, .out = spare});
        for (uint32_t i = 0; i < t->at.height; i++)
            if (t->stack[i].place == home) t->stack[i].place = spare;
    }
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].kind != VALUE_LABEL)
            t->stack[i] = (Value){t->stack[i].place, WORD_BITS, VALUE_REGISTER, t->stack[i].is_arithmetic};
}

static Op *emit_join(Translator *t, bool goes_back) {
    Op *op = emit(t, goes_back ? KIND_LOOP : KIND_JOIN, (Op){.last_branch = t->at.last_branch, .gas = take_gas(t)});
    if (goes_back) *(Loop *)t->cache->next_op++ = (Loop){.key = hash_mix(join_context(t), t->at.pc), .milestone = 1};
    return op;
}

bool join_arrive(Translator *t) {
    bool must_merge = forget_recursion(t);
    uint64_t key = version_key(t), edge = t->at.came_from;
    must_merge |= forget_pointer(t, key);
    t->at.came_from = key = hash_mix(key, t->at.free_pointer);
    MapValue *known = map_at(&t->cache->joins, key);
    if (!known->pointer) known->pointer = arena_copy(&t->cache->arena, &(Join){edge, NULL}, sizeof(Join));
    Join *join = known->pointer;
    if (!must_merge && !join->merged && join->first_edge == edge) return true;
    // Where the arms of && or || meet only to test their result, each arm's comparison is worth keeping in view.
    if (!must_merge && t->at.duplicated < DUPLICATION_LIMIT && code_only_tests_a_flag(t->code, t->at.pc)) {
        t->at.duplicated++;
        return true;
    }
    settle(t);
    Op *op = emit_join(t, t->at.jumped_back);
    bool is_first = !join->merged;
    if (is_first) join->merged = t->start = t->cache->next_op;
    op->target = join->merged;
    t->at.last_branch = t->at.duplicated = 0;
    t->at.stops_guessing = false;
    return is_first;
}

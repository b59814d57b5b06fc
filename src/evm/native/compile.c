#include "evm/native/compile.h"

#include "evm/native/routines.h"

enum {
    TRACE_LIMIT = 2048,            // ops
    TRACE_ROOM = 2 << 20,          // more bytes than so many can take, hot or cold
    STENCIL_LIMIT = 1024,          // more bytes than a branch takes
    RETURN_AT = NATIVE_COLD_START, // the code that ends a frame with the status that is held
};

static_assert(sizeof ROUTINES <= NATIVE_START, "the routines' addresses come before the code");

// Code that is not yet in the space.
typedef struct Section {
    uint32_t start;
    VECTOR(uint8_t) bytes;
} Section;

// The result of the latest op, in machine registers.
typedef struct Held {
    Form form;
    Place place;
    bool is_stored; // there too
} Held;

typedef struct Compiler {
    CodeCache *cache;
    Section hot, cold;
    Held held;
    uintptr_t holes[HOLE_COUNT]; // for the next stencil
} Compiler;

static uint32_t end_of(const Section *section) {
    return section->start + (uint32_t)section->bytes.count;
}

static uintptr_t address_of(const Compiler *c, uint32_t offset) {
    return (uintptr_t)c->cache->native.start + offset;
}

static void copy(Compiler *c, Section *section, const Stencil *stencil) {
    uintptr_t address = address_of(c, end_of(section));
    vector_reserve(&section->bytes, section->bytes.count + stencil->size + 1);
    uint8_t *bytes = memcpy(section->bytes.items + section->bytes.count, STENCIL_CODE + stencil->code, stencil->size);
    section->bytes.count += stencil->size;
    c->holes[HOLE_NEXT] = address + stencil->size;
    stencil_fill(stencil, bytes, address, c->holes, ~0u);
}

static const Stencil *glue(unsigned kind, Form a, Form out) {
    return stencil_find(STENCIL_KEY(kind, a, FORM_NONE, out, 0));
}

static void copy_to(Compiler *c, Section *section, const Stencil *stencil, uint32_t target) {
    c->holes[HOLE_TARGET] = address_of(c, target);
    copy(c, section, stencil);
}

static void store(Compiler *c, Section *section, Held held) {
    if (!held.form || held.is_stored) return;
    c->holes[HOLE_OUT] = (uintptr_t)cache_word(c->cache, held.place);
    copy(c, section, glue(GLUE_STORE, held.form, held.form));
}

static void store_held(Compiler *c) {
    store(c, &c->hot, c->held);
    c->held.is_stored = true;
}

static void point_at(Compiler *c, const Op *op) {
    c->holes[HOLE_OP] = (uintptr_t)op;
    c->holes[HOLE_A] = (uintptr_t)cache_word(c->cache, op->a);
    c->holes[HOLE_B] = (uintptr_t)cache_word(c->cache, op->b);
    c->holes[HOLE_OUT] = (uintptr_t)cache_word(c->cache, op->kind < KIND_BRANCH ? op->out : 0);
}

static void call(Compiler *c, Section *section, const Op *op, unsigned kind) {
    OpcodeClass class = kind_info(kind).class;
    point_at(c, op);
    c->holes[HOLE_ROUTINE] = address_of(c, kind * sizeof(Routine *));
    copy(c, section, class == CLASS_HALT ? glue(GLUE_HALT, 0, 0) : glue(GLUE_CALL, 0, FORM_NARROW));
    if (class == CLASS_EFFECT || class == CLASS_METERED)
        copy_to(c, section, glue(GLUE_CHECK, FORM_NARROW, 0), RETURN_AT);
}

// Copies a stencil, and the way round for when it gives up: the routine runs, and then `after` is held.
static void copy_with_fallback(Compiler *c, const Stencil *stencil, const Op *op, unsigned routine, Held after) {
    copy_to(c, &c->hot, stencil, end_of(&c->cold));
    if (stencil->holes >> HOLE_TARGET & 1) {
        store(c, &c->cold, c->held);
        call(c, &c->cold, op, routine);
        c->holes[HOLE_A] = (uintptr_t)cache_word(c->cache, after.place);
        Form stored = after.form == FORM_NARROW ? FORM_STORED_NARROW : FORM_STORED_WIDE;
        if (after.form) copy(c, &c->cold, glue(KIND_MOVE, stored, after.form));
        copy_to(c, &c->cold, glue(GLUE_JUMP, FORM_WIDE, 0), end_of(&c->hot));
    }
    c->held = after;
}

static Form form_of(const Compiler *c, Place place, unsigned bits, bool may_be_held) {
    bool is_constant = cache_is_constant(c->cache, place);
    if (is_constant) bits = word_bit_length(*cache_word(c->cache, place));
    if (is_constant && bits <= 32) return FORM_NUMBER;
    bool is_narrow = bits <= NARROW_BITS || (!is_constant && register_is_narrow(place));
    if (may_be_held && c->held.form && place == c->held.place) return is_narrow ? FORM_NARROW : FORM_WIDE;
    return is_narrow ? FORM_STORED_NARROW : FORM_STORED_WIDE;
}

// The stencil that was built for the op's first operand, if there is one.
static const Stencil *find_fixed(const Compiler *c, const Op *op, Form b, Form out) {
    Word a = *cache_word(c->cache, op->a);
    uint64_t fixed = op->kind == OP_AND ? word_bit_length(a) : word_clamp(a);
    if (!cache_is_constant(c->cache, op->a) || fixed >= WORD_BITS) return NULL;
    if (op->kind == OP_AND && !word_equal(a, word_mask((unsigned)fixed))) return NULL;
    return stencil_find(STENCIL_KEY(op->kind, FORM_FIXED, b, out, fixed));
}

// Finds the op's stencil and fills in its holes. What is held is stored, unless that stencil is its last reader.
static const Stencil *prepare(Compiler *c, const Op *op, unsigned kind, unsigned operands, Form out) {
    Form a = operands > 0 ? form_of(c, op->a, op->a_bits, true) : FORM_NONE;
    Form b = operands > 1 ? form_of(c, op->b, op->b_bits, op->a != op->b) : FORM_NONE;
    const Stencil *stencil =
        (operands == 2 ? find_fixed(c, op, b, out) : NULL) ?: stencil_find(STENCIL_KEY(kind, a, b, out, 0));
    bool is_last_of_a = operands > 0 && op->a == c->held.place && op->a_dies;
    bool is_last_of_b = operands > 1 && op->b == c->held.place && op->b_dies;
    if (!stencil || is_last_of_a == is_last_of_b) store_held(c);
    point_at(c, op);
    c->holes[HOLE_NUMBER_A] = (uint32_t)cache_word(c->cache, op->a)->limb[0];
    c->holes[HOLE_NUMBER_B] = (uint32_t)cache_word(c->cache, op->b)->limb[0];
    c->holes[HOLE_NUMBER] = op->number;
    c->holes[HOLE_GAS] = (uint32_t)op->gas;
    return stencil;
}

static Op *compile_operation(Compiler *c, Op *op) {
    OpcodeInfo info = kind_info(op->kind);
    Form out = !info.pushes ? FORM_NONE : register_is_narrow(op->out) ? FORM_NARROW : FORM_WIDE;
    const Stencil *stencil = prepare(c, op, op->kind, info.pops, out);
    if (stencil) {
        copy_with_fallback(c, stencil, op, op->kind, (Held){out, op->out, false});
    } else {
        call(c, &c->hot, op, op->kind);
        c->held = (Held){0};
    }
    return info.class == CLASS_HALT ? NULL : op + 1 + (info.pops > 3);
}

// Copies a stencil whose target is an op. If that has no code yet, the jump is noted, and leads to the interpreter.
static void copy_exit(Compiler *c, const Stencil *stencil, const Op *to) {
    c->held = (Held){0};
    if (to->native >= NATIVE_START) {
        copy_to(c, &c->hot, stencil, to->native);
        return;
    }
    uint32_t index = (uint32_t)(to - c->cache->ops);
    map_at(&c->cache->native.links, index)->number = (uint64_t)stencil->key << 32 | end_of(&c->hot);
    copy_to(c, &c->hot, stencil, end_of(&c->cold));
    c->holes[HOLE_NUMBER] = EXIT_TO_OPS + index;
    copy(c, &c->cold, glue(GLUE_EXIT, 0, 0));
}

static Op *end_at(Compiler *c, const Op *op) {
    store_held(c);
    copy_exit(c, glue(GLUE_JUMP, FORM_WIDE, 0), op);
    return NULL;
}

static void listen(Compiler *c, const Op *op) {
    if (op->patience < 0) return;
    point_at(c, op);
    copy_with_fallback(c, glue(GLUE_LISTEN, FORM_WIDE, FORM_WIDE), op, KIND_FLAG, c->held);
}

static Op *compile_branch(Compiler *c, Op *op) {
    Op *along = op + 1, *away = op + op->target;
    bool is_turned = op->lean > 0;
    Test test = (op->kind - KIND_BRANCH) / 2;
    bool leaves_if = (op->kind - KIND_BRANCH) % 2 != is_turned;
    listen(c, op);
    copy_exit(c, prepare(c, op, KIND_OF_BRANCH(test, leaves_if), test == TEST_ZERO ? 1 : 2, FORM_NONE),
              is_turned ? along : away);
    return is_turned ? away : along;
}

// Returns the op that follows it in the code, or null at the end.
static Op *compile_op(Compiler *c, Op *op) {
    switch (op->kind) {
    case KIND_STUB: return end_at(c, op);
    case KIND_GO: return op + op->target;
    case KIND_FLAG: listen(c, op); return op + 1;
    case KIND_JOIN:
        op += op->target;
        if (op->native >= NATIVE_START || op->kind == KIND_STUB) return end_at(c, op);
        store_held(c);
        c->held = (Held){0};
        op->native = end_of(&c->hot);
        return op;
    default: return op->kind >= KIND_BRANCH ? compile_branch(c, op) : compile_operation(c, op);
    }
}

// Makes the jump that was waiting for this op lead to its code.
static void link(Compiler *c, const Op *op) {
    const NativeSpace *space = &c->cache->native;
    const MapValue *waiting = map_find(&space->links, (uint64_t)(op - c->cache->ops));
    if (!waiting) return;
    const Stencil *stencil = stencil_find(waiting->number >> 32);
    uint32_t offset = (uint32_t)waiting->number;
    uint8_t bytes[STENCIL_LIMIT];
    memcpy(bytes, space->start + offset, stencil->size);
    c->holes[HOLE_TARGET] = address_of(c, op->native);
    stencil_fill(stencil, bytes, address_of(c, offset), c->holes, 1u << HOLE_TARGET);
    native_space_write(space, offset, (Bytes){bytes, stencil->size});
}

static uint32_t install(const NativeSpace *space, Section *section) {
    uint32_t end = end_of(section);
    native_space_write(space, section->start, (Bytes){section->bytes.items, section->bytes.count});
    vector_free(&section->bytes);
    return end;
}

bool native_compile(CodeCache *cache, Op *op) {
    NativeSpace *space = &cache->native;
    op->native = 0;
    if (op->kind == KIND_STUB) return false;
    if (!space->hot_end && !space->is_off) space->is_off = !stencils_can_run() || !native_space_is_allowed(space);
    if (space->is_off || space->hot_end > NATIVE_COLD_START - TRACE_ROOM ||
        space->cold_end > NATIVE_SPACE_SIZE - TRACE_ROOM)
        return false;

    Compiler c = {.cache = cache};
    c.hot.start = space->hot_end ?: NATIVE_START;
    c.cold.start = space->cold_end ?: RETURN_AT;
    if (!space->hot_end) {
        native_space_write(space, 0, (Bytes){(const uint8_t *)ROUTINES, sizeof ROUTINES});
        copy(&c, &c.cold, glue(GLUE_RETURN, FORM_NARROW, 0));
    }
    op->native = c.hot.start;
    Op *next = op;
    for (int left = TRACE_LIMIT; next; left--) {
        bool starts_here = next->native == end_of(&c.hot); // so a jump to it would lead to itself
        next = left > 0 || starts_here ? compile_op(&c, next) : end_at(&c, next);
    }
    space->hot_end = install(space, &c.hot);
    space->cold_end = install(space, &c.cold);
    link(&c, op);
    return true;
}

#include "solver/local_search.h"

#include "base/random.h"
#include "evm/stepper.h"

enum {
    NODE_LIMIT = 2000,
    CANDIDATES = 3,
    NOISE_RARITY = 8,
    RESTART_PERIOD = 120,
    NODES_PER_EFFORT = 24,
    EFFORT_SHARE = 4
};

// An expression, after those that it is computed from. One without unknowns is a constant.
typedef struct Node {
    Word value;
    UnknownSet unknowns;
    uint16_t op, bits; // no more than this many low bits can be set
    uint32_t in[3];
} Node;

typedef struct Constraint {
    uint32_t node;
    bool is_nonzero;
} Constraint;

typedef struct Assignment {
    Unknowns *unknowns;
    UnknownSet free;
    VECTOR(Node) nodes;
    VECTOR(Constraint) constraints;
    Map places; // of the nodes, by expression
    Word values[UNKNOWN_LIMIT];
    Random random;
    uint64_t computed;
} Assignment;

// Hashes and slots stay as they are, so their inputs must.
static void pin_hashed(Assignment *m, const Expr *expr, Map *seen) {
    if (!expr->count || !map_add(seen, (uintptr_t)expr)) return;
    for (uint32_t i = 0; i < (expr->op == OP_SLOAD ? 1 : expr->count); i++) {
        if (expr->op == OP_KECCAK256) m->free &= ~unknowns_in(m->unknowns, expr->in[i]);
        pin_hashed(m, expr->in[i], seen);
    }
}

static void pin(Assignment *m) {
    const Problem *problem = m->unknowns->problem;
    Map seen = {0};
    for (const Event *event = problem->trace->events.items; event <= problem->goal; event++) {
        if (event->key) m->free &= ~unknowns_in(m->unknowns, event->key);
        if (event->key || event->kind == EVENT_BRANCH) pin_hashed(m, event->key ? event->key : event->value, &seen);
    }
    map_free(&seen);
    for (size_t i = 0; i < m->unknowns->count; i++)
        if (m->unknowns->items[i].input.kind > INPUT_VALUE) m->free &= ~(1ull << i);
}

static unsigned bits_of(const Assignment *m, const Node *node) {
    unsigned a = m->nodes.items[node->in[0]].bits, b = m->nodes.items[node->in[1]].bits;
    switch (node->op) {
    case OP_LT ... OP_ISZERO: return 1;
    case OP_AND:
    case OP_MOD: return MIN(a, b);
    case OP_OR:
    case OP_XOR: return MAX(a, b);
    case OP_ADD: return MIN(MAX(a, b) + 1, WORD_BITS);
    case OP_MUL: return MIN(a + b, WORD_BITS);
    case OP_DIV: return a;
    default: return WORD_BITS;
    }
}

static uint32_t add_node(Assignment *m, const Expr *expr) {
    const MapValue *known = map_find(&m->places, (uintptr_t)expr);
    if (known) return (uint32_t)known->number;
    Node node = {
        expr->value, unknowns_in(m->unknowns, expr) & m->free, expr->op, (uint16_t)word_bit_length(expr->value), {0}};
    if (node.unknowns && expr->count && (expr->op == OP_SLOAD || expr->op >= EXPR_CONSTANT))
        return add_node(m, expr->in[0]);
    if (node.unknowns && !expr->count) {
        const AbiType *type = &m->unknowns->items[__builtin_ctzll(node.unknowns)].type;
        node.op = EXPR_ARGUMENT;
        node.bits = (uint16_t)(type->kind == ABI_INT || type->kind == ABI_FIXED_BYTES ? WORD_BITS : type->bits);
    } else if (node.unknowns) {
        for (uint32_t i = 0; i < expr->count; i++) node.in[i] = add_node(m, expr->in[i]);
        node.bits = (uint16_t)bits_of(m, &node);
    }
    vector_push(&m->nodes, node);
    return (uint32_t)(map_at(&m->places, (uintptr_t)expr)->number = m->nodes.count - 1);
}

static void build(Assignment *m) {
    const Problem *problem = m->unknowns->problem;
    for (const Event *event = problem->goal + 1;
         event-- > problem->trace->events.items && m->nodes.count < NODE_LIMIT;) {
        if (event->kind != EVENT_BRANCH || !(unknowns_in(m->unknowns, event->value) & m->free)) continue;
        vector_push(&m->constraints, (Constraint){add_node(m, event->value),
                                                  word_is_zero(event->value->value) == (event == problem->goal)});
    }
    for (size_t i = 0; i < m->unknowns->count; i++) m->values[i] = m->unknowns->items[i].value;
}

static void recompute(Assignment *m, UnknownSet changed) {
    const Node *nodes = m->nodes.items;
    FOR_EACH (node, &m->nodes) {
        if (!(node->unknowns & changed)) continue;
        m->computed++;
        node->value =
            node->op == EXPR_ARGUMENT
                ? m->values[__builtin_ctzll(node->unknowns)]
                : opcode_compute((uint8_t)node->op, (Word[]){nodes[node->in[0]].value, nodes[node->in[1]].value,
                                                             nodes[node->in[2]].value});
    }
}

// Counts those that fail, and picks one of them.
static size_t count_failing(Assignment *m, const Constraint **picked) {
    size_t count = 0;
    FOR_EACH (constraint, &m->constraints)
        if (word_is_zero(m->nodes.items[constraint->node].value) == constraint->is_nonzero &&
            random_one_in(&m->random, ++count))
            *picked = constraint;
    return count;
}

// From 0 to the limit: at one of its ends, near one, or anywhere.
static Word up_to(Assignment *m, Word limit) {
    Word any;
    for (size_t i = 0; i < COUNT_OF(any.limb); i++) any.limb[i] = random_next(&m->random);
    unsigned bits = word_bit_length(limit), manner = (unsigned)random_below(&m->random, 4);
    Word offset =
        word_shr(any, WORD_BITS - (manner == 0   ? bits
                                   : manner == 1 ? 0
                                                 : random_below(&m->random, MIN(bits, manner == 2 ? 6 : bits) + 1)));
    if (word_less(limit, offset)) offset = word_shr(offset, 1);
    return random_one_in(&m->random, 3) ? word_sub(limit, offset) : offset;
}

// An x for which x * factor is the target in its low bits, or else the nearest without wrapping.
static Word undo_product(Assignment *m, Word target, Word factor, unsigned bits) {
    if (word_is_zero(factor)) return up_to(m, word_mask(bits));
    if (random_one_in(&m->random, 2)) return word_add(word_div(target, factor), word_of(random_below(&m->random, 2)));
    unsigned zeros = word_bit_length(word_and(factor, word_negate(factor))) - 1;
    Word odd = word_shr(factor, zeros), inverse = odd;
    for (unsigned known = 3; known < bits; known *= 2)
        inverse = word_mul(inverse, word_sub(word_of(2), word_mul(odd, inverse)));
    return word_and(word_mul(word_shr(target, zeros), inverse), word_mask(bits - MIN(zeros, bits)));
}

static Word undo_order(Assignment *m, const Node *node, size_t side, bool is_wanted) {
    const Node *own = &m->nodes.items[node->in[side]];
    bool is_signed = node->op == OP_SLT || node->op == OP_SGT,
         is_lesser = (node->op == OP_LT || node->op == OP_SLT) != side;
    Word bias = word_shl(word_of(is_signed), WORD_BITS - 1),
         other = word_add(m->nodes.items[node->in[!side]].value, bias);
    Word most = is_signed ? WORD_MAX : word_mask(own->bits), gap = word_of(is_wanted);
    Word value = is_lesser == is_wanted ? up_to(m, word_is_zero(other) ? other : word_sub(other, gap))
                 : word_less(other, most)
                     ? word_add(word_add(other, gap), up_to(m, word_sub(word_sub(most, other), gap)))
                     : most;
    return word_sub(value, bias);
}

// What one operand would have to be for the node to be the target, in as many low bits as matter.
static Word undo(Assignment *m, const Node *node, size_t side, Word target, unsigned *bits) {
    const Node *own = &m->nodes.items[node->in[side]];
    Word other = m->nodes.items[node->in[!side]].value;
    bool is_wanted = !word_is_zero(target);
    unsigned given = *bits;
    *bits = WORD_BITS;
    switch (node->op) {
    case OP_ISZERO: return is_wanted ? word_of(0) : word_add(up_to(m, word_shr(word_mask(own->bits), 1)), word_of(1));
    case OP_EQ: return is_wanted ? other : word_xor(other, word_or(up_to(m, word_mask(own->bits)), word_of(1)));
    case OP_LT ... OP_SGT: return undo_order(m, node, side, is_wanted);
    case OP_DIV:
        return side ? word_div(other, target) : word_add(word_mul(target, other), up_to(m, word_shr(other, 1)));
    case OP_MOD: return side ? up_to(m, other) : word_add(word_sub(own->value, node->value), target);
    case OP_SHR:
        return side ? word_xor(own->value, word_shl(word_xor(node->value, target), word_clamp(other)))
                    : up_to(m, word_of(255));
    case OP_SHL:
        return side ? word_xor(own->value, word_shr(word_xor(node->value, target), word_clamp(other)))
                    : up_to(m, word_of(255));
    case OP_SIGNEXTEND: return target;
    default: break;
    }
    *bits = given;
    switch (node->op) {
    case OP_ADD: return word_sub(target, other);
    case OP_SUB: return side ? word_sub(other, target) : word_add(target, other);
    case OP_XOR: return word_xor(target, other);
    case OP_NOT: return word_not(target);
    case OP_MUL: return undo_product(m, target, other, given);
    case OP_OR: return word_or(word_and(own->value, other), word_and(target, word_not(other)));
    case OP_AND:
        *bits = MIN(given, MAX(word_bit_length(other), 1));
        return word_or(word_and(own->value, word_not(other)), target);
    default: return up_to(m, word_mask(own->bits));
    }
}

typedef struct Adjustment {
    size_t unknown;
    Word value;
} Adjustment;

static Adjustment propose(Assignment *m, const Constraint *constraint) {
    const Node *nodes = m->nodes.items, *node = &nodes[constraint->node];
    Word target = constraint->is_nonzero ? word_or(up_to(m, word_mask(node->bits)), word_of(1)) : word_of(0);
    for (unsigned bits = WORD_BITS; node->op != EXPR_ARGUMENT;) {
        bool has_second = OPCODE_ROWS[node->op].pops > 1 && nodes[node->in[1]].unknowns;
        size_t side = has_second && (!nodes[node->in[0]].unknowns || random_one_in(&m->random, 2));
        if (!nodes[node->in[side]].unknowns)
            return (Adjustment){(size_t)__builtin_ctzll(node->unknowns), up_to(m, WORD_MAX)};
        target = undo(m, node, side, target, &bits);
        node = &nodes[node->in[side]];
    }
    return (Adjustment){(size_t)__builtin_ctzll(node->unknowns), target};
}

// Returns the move that undoes it.
static Adjustment make(Assignment *m, Adjustment move) {
    Adjustment back = {move.unknown, m->values[move.unknown]};
    m->values[move.unknown] = abi_normalise(&m->unknowns->items[move.unknown].type, move.value);
    recompute(m, 1ull << move.unknown);
    return back;
}

// The best of a few moves, even if it makes things worse: that is how it leaves a dead end.
static void step(Assignment *m, const Constraint *failing) {
    Adjustment best = propose(m, failing);
    size_t least = SIZE_MAX;
    for (int i = random_one_in(&m->random, NOISE_RARITY) ? CANDIDATES : 0; i < CANDIDATES; i++) {
        Adjustment move = i ? propose(m, failing) : best, back = make(m, move);
        size_t count = count_failing(m, &(const Constraint *){0});
        if (count < least) {
            least = count;
            best = move;
        }
        if (!count) return;
        make(m, back);
    }
    make(m, best);
}

static bool descend(Assignment *m, uint64_t limit) {
    const Constraint *failing = m->constraints.items;
    for (uint64_t steps = 1; count_failing(m, &failing); steps++) {
        if ((m->computed += m->constraints.count) > limit) return false;
        step(m, failing);
        if (steps % RESTART_PERIOD || !count_failing(m, &failing) || random_one_in(&m->random, 2)) continue;
        for (size_t i = 0; i < m->unknowns->count; i++) m->values[i] = m->unknowns->items[i].value;
        recompute(m, m->free);
    }
    return true;
}

bool local_search(Unknowns *unknowns, UnknownSet chosen, Solution *solution, Arena *arena) {
    const Problem *problem = unknowns->problem;
    Assignment model = {.unknowns = unknowns, .free = chosen, .random = random_seeded(problem->seed)};
    pin(&model);
    bool is_solved = unknowns_in(unknowns, problem->goal->value) & model.free;
    if (is_solved) {
        build(&model);
        // A small system is soon seen to have no easy answer.
        uint64_t limit = MIN(problem->effort / EFFORT_SHARE * NODES_PER_EFFORT,
                             problem->effort / 1000 * model.nodes.count * model.nodes.count);
        is_solved = descend(&model, limit);
    }
    if (is_solved) solution->sequence = unknowns_copy_sequence(unknowns, arena);
    for (size_t i = 0; is_solved && i < unknowns->count; i++)
        if (model.free >> i & 1) unknown_set(&unknowns->items[i], arena, solution->sequence, model.values[i]);
    solution->effort += model.computed / NODES_PER_EFFORT;
    vector_free(&model.nodes);
    vector_free(&model.constraints);
    map_free(&model.places);
    return is_solved;
}

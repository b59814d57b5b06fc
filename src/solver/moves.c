#include "solver/moves.h"

#include "solver/graph.h"
#include "solver/inverse.h"
#include "solver/keys.h"

enum {
    STRIDE_BITS = 4, // by which bisection looks further for the other side
    NODES_PER_MODULAR_INVERSE = 200,
    BRANCH_LIMIT = 12, // of the paths that one move follows to an unknown
};

typedef struct Move {
    Mover *mover;
    Graph *graph;
    Random *random;
    unsigned branches;
} Move;

static void work_back(Move *m, Node *node, Wish wish);

static void set(Move *m, const Node *node, Word value) {
    size_t index = (size_t)__builtin_ctzll(node->unknowns);
    const Unknown *unknown = &m->graph->unknowns->items[index];
    value = abi_normalise(&unknown->type, value);
    m->graph->values[index] = word_less(unknown->most, value) ? unknown->most : value;
    m->mover->changed |= node->unknowns;
    graph_compute(m->graph, node->unknowns);
}

// Mostly one that an input reaches directly. A hash is chosen only if there is nothing else. False if all are constant.
static bool choose_operand(Move *m, const Node *node, size_t *side) {
    enum { STEERED = 256, DIRECT = 4 * STEERED };
    uint64_t total = 0;
    for (size_t i = 0; i < node->count; i++) {
        const Node *operand = node->in[i];
        uint64_t weight = operand->direct ? DIRECT : operand->steering ? STEERED : operand->unknowns != 0;
        if (weight && (weight == (total += weight) || random_below(m->random, total) < weight)) *side = i;
    }
    return total;
}

static void become(Move *m, const Node *key, Word target) {
    KeyParts parts;
    if (!key_match(m->graph, key, target, &parts)) return;
    FOR_EACH (part, &parts) work_back(m, part->node, (Wish){part->value, WORD_BITS});
}

// Any other key, which most likely holds nothing.
static void stray(Move *m, Node *key) {
    size_t side = 0;
    while (key->is_location && choose_operand(m, key, &side)) key = key->in[side];
    if (key->unknowns) work_back(m, key, (Wish){inverse_any_up_to(m->random, word_mask(key->bits)), WORD_BITS});
}

// Changes what was stored, or has a store and the load meet, or takes the next of the keys that hold something.
static void steer_load(Move *m, Node *load, Wish wish) {
    Node *key = load->in[0], *stored = key_stored(load, key->value);
    size_t stores = load->count / 2;
    if (stored && stored->steering && !random_one_in(m->random, 4)) {
        work_back(m, stored, wish);
    } else if (stores && (!key->unknowns || random_one_in(m->random, 2))) {
        Node *other = load->in[1 + 2 * random_below(m->random, stores)];
        if (word_equal(other->value, key->value))
            stray(m, other);
        else if (other->unknowns && (!key->unknowns || random_one_in(m->random, 2)))
            become(m, other, key->value);
        else
            become(m, key, other->value);
    } else if (key->unknowns) {
        bool is_new = !load->choices;
        Choices *choices = key_choices(m->graph, load);
        m->mover->choices += is_new ? choices->count : 0;
        if (is_new) choices->next = random_below(m->random, choices->count);
        if (choices->count && !random_one_in(m->random, 8))
            become(m, key, choices->items[choices->next++ % choices->count]);
        else
            stray(m, key);
    }
}

// An unknown, or where a harness has brought one into a range, the remainder that does so. Null if there is neither.
static Node *choose_pivot(Move *m, Node *node) {
    size_t side = 0;
    while (node && node->op != NODE_UNKNOWN) {
        if (node->op == OP_MOD && !node->in[1]->unknowns && node->in[0]->op != OP_MUL && !node->in[0]->is_curved) break;
        node = !node->direct                    ? NULL
               : node->op == OP_SLOAD           ? key_stored(node, node->in[0]->value)
               : choose_operand(m, node, &side) ? node->in[side]
                                                : NULL;
    }
    return node && node->direct ? node : NULL;
}

// Which side of the comparison the graph is on. For an equation that is -1, 0 or 1.
static int side_of(const Node *test) {
    if (test->op >= OP_LT && test->op <= OP_SGT) return word_is_zero(test->value) ? -1 : 1;
    Word a = test->in[0]->value, b = test->in[1]->value;
    return word_equal(a, b) ? 0 : word_less(a, b) ? -1 : 1;
}

static int side_at(Move *m, Node *pivot, Word value, const Node *test) {
    graph_suppose(m->graph, pivot, value, test);
    return side_of(test);
}

// Strides away from `near` until the side changes at `far`, and leaves `near` just before that.
static bool find_other_side(Move *m, Node *pivot, const Node *test, int side, bool goes_up, Word *near, Word *far) {
    Word most = pivot->op == OP_MOD ? word_sub(pivot->in[1]->value, word_of(1)) : word_mask(pivot->bits);
    for (;; *near = *far) {
        *far = !goes_up                                        ? word_shr(*near, STRIDE_BITS)
               : word_less(*near, word_shr(most, STRIDE_BITS)) ? word_add(word_shl(*near, STRIDE_BITS), word_of(1))
                                                               : most;
        if (word_equal(*far, *near)) return false;
        if (side_at(m, pivot, *far, test) != side) return true;
    }
}

// Shares, prices and fees only rise or only fall with an amount, however they are rounded. So halving finds where a
// comparison of them turns, with no need to know what they compute.
static bool bisect(Move *m, Node *test) {
    Node *pivot = choose_pivot(m, test);
    int side = side_of(test);
    if (!pivot || !side) return false;
    uint64_t start = m->graph->computed;
    Word origin = pivot->value, near = origin, far;
    bool goes_up = random_one_in(m->random, 2), is_found = find_other_side(m, pivot, test, side, goes_up, &near, &far);
    if (!is_found) {
        near = origin;
        goes_up = !goes_up;
        is_found = find_other_side(m, pivot, test, side, goes_up, &near, &far);
    }
    while (is_found) {
        Word half = word_shr(goes_up ? word_sub(far, near) : word_sub(near, far), 1);
        if (word_is_zero(half)) break;
        Word middle = goes_up ? word_add(near, half) : word_sub(near, half);
        *(side_at(m, pivot, middle, test) == side ? &near : &far) = middle;
    }
    graph_compute(m->graph, pivot->unknowns);
    m->mover->bisections += m->graph->computed - start;
    if (is_found) work_back(m, pivot, (Wish){far, WORD_BITS});
    return is_found;
}

// Bisection gets up to half of the effort.
static bool is_to_bisect(Move *m, const Node *node, Wish wish) {
    bool is_zero = word_is_zero(wish.value);
    bool is_test = (node->op >= OP_LT && node->op <= OP_SGT) || (node->op == OP_EQ && !is_zero) ||
                   ((node->op == OP_SUB || node->op == OP_XOR) && is_zero);
    return is_test && node->is_curved && 2 * m->mover->bisections < m->graph->computed && random_one_in(m->random, 2);
}

static void work_back(Move *m, Node *node, Wish wish) {
    if (m->branches++ >= BRANCH_LIMIT) return;
    size_t side = 0;
    while (node->op != NODE_UNKNOWN && node->op != OP_SLOAD && node->op != OP_KECCAK256) {
        if ((is_to_bisect(m, node, wish) && bisect(m, node)) || !choose_operand(m, node, &side)) return;
        // A word that is put together from pieces needs each of them.
        if (node->op == OP_OR && node->bits > 1 && node->in[!side]->direct && random_one_in(m->random, 2))
            work_back(m, node->in[!side], inverse_of(m->random, node, !side, wish));
        if (node->op == OP_MULMOD || (node->op == OP_MOD && node->in[0]->op == OP_MUL))
            m->graph->computed += NODES_PER_MODULAR_INVERSE;
        m->graph->computed++;
        wish = inverse_of(m->random, node, side, wish);
        node = node->in[side];
    }
    if (node->op == NODE_UNKNOWN)
        set(m, node, wish.value);
    else if (node->op == OP_SLOAD)
        steer_load(m, node, wish);
    else
        become(m, node, wish.value);
}

void mover_move(Mover *mover, const Constraint *failing) {
    Word any = failing->is_nonzero ? inverse_any_up_to(&mover->random, word_mask(failing->node->bits)) : word_of(0);
    mover->changed = 0;
    work_back(&(Move){mover, mover->graph, &mover->random, 0}, failing->node,
              (Wish){word_or(any, word_of(failing->is_nonzero)), WORD_BITS});
}

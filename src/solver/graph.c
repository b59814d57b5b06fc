#include "solver/graph.h"

#include "evm/keccak.h"
#include "evm/stepper.h"
#include "solver/keys.h"
#include "solver/products.h"

enum {
    NODE_LIMIT = 20000, // past either of these, an expression is a constant
    NESTING_LIMIT = 800,
    ACTIVE_LIMIT = 2000, // past this, the rest of the path is left out
    ALIAS_LIMIT = 6,     // of the stores that one load may read, besides the one that it did
    STORES_TRIED = 48,
    HASHED_LIMIT = 16, // of words
    NODES_PER_HASH = 40,
    NODES_PER_BUILT = 8,
};

static Node *add(Graph *graph, const Expr *expr);

static Node *new_node(Graph *graph, unsigned op, Word value, size_t count) {
    Node *node = arena_take(&graph->arena, sizeof(Node) + count * sizeof(Node *));
    *node = (Node){value, .op = (uint16_t)op, .bits = (uint16_t)word_bit_length(value), .count = (uint32_t)count};
    graph->computed += NODES_PER_BUILT;
    return node;
}

static Node *constant(Graph *graph, Word value) {
    return new_node(graph, EXPR_CONSTANT, value, 0);
}

// `value` stands in for an expression that is null.
static Node *add_or(Graph *graph, const Expr *expr, Word value) {
    return expr ? add(graph, expr) : constant(graph, value);
}

static Node *combine(Graph *graph, const Expr *expr, unsigned op, Node *const *operands, size_t count) {
    UnknownSet unknowns = 0;
    for (size_t i = 0; i < count; i++) unknowns |= operands[i]->unknowns;
    if (!unknowns) return constant(graph, expr->value);
    Node *node = new_node(graph, op, expr->value, count);
    node->expr = expr;
    node->unknowns = unknowns;
    node->direct = unknowns_in(graph->unknowns, expr) & unknowns;
    node->steering = node->direct;
    for (size_t i = 0; i < count; i++) {
        node->in[i] = operands[i];
        if (op == OP_KECCAK256) continue;
        // A key's unknowns steer the load even from within a hash.
        node->steering |= op == OP_SLOAD && (!i || i % 2) ? operands[i]->unknowns : operands[i]->steering;
        node->tests_width |= operands[i]->tests_width;
        node->is_location |= op == OP_ADD && operands[i]->is_location;
    }
    node->is_location |= op == OP_KECCAK256;
    node->tests_width |= product_tests_width(expr);
    vector_push(&graph->nodes, node);
    if (op == OP_KECCAK256) vector_push(&graph->hashes, node);
    return node;
}

static Node *add_leaf(Graph *graph, const Expr *expr) {
    UnknownSet set = unknowns_in(graph->unknowns, expr);
    if (!(set & ~graph->unknowns->senders)) return constant(graph, expr->value);
    Node *node = new_node(graph, NODE_UNKNOWN, graph->unknowns->items[__builtin_ctzll(set)].value, 0);
    node->unknowns = node->steering = node->direct = set;
    vector_push(&graph->nodes, node);
    return set & graph->unknowns->delays ? combine(graph, expr, expr->op, &node, 1) : node;
}

// True if an input could make the load read what the store wrote.
static bool may_meet(Graph *graph, const Event *load, const Node *key, const Event *store) {
    if (store->slot->account != load->slot->account || !history_shows(&graph->history, load, store)) return false;
    const Node *other = add(graph, store->key);
    return other->unknowns &&
           (key_match(graph, other, key->value, &(KeyParts){0}) || key_match(graph, key, other->value, &(KeyParts){0}));
}

static int latest_first(const void *a, const void *b) {
    const Event *left = *(const Event *const *)a, *right = *(const Event *const *)b;
    return (left < right) - (left > right);
}

static Node *add_load(Graph *graph, const Expr *expr) {
    const Event *load = expr->place ? &graph_trace(graph)->events.items[expr->place - 1] : NULL;
    if (!load || load->slot->is_transient) return add(graph, expr->in[0]);
    Node *operands[2 * ALIAS_LIMIT + 3] = {add(graph, expr->in[1])};
    const Event *source = history_store(&graph->history, load, load->slot, NULL);
    struct {
        const Event *items[ALIAS_LIMIT + 1];
        size_t count;
    } stores = {{source}, source != NULL};
    // For a fixed key, other stores are worth the look only if the goal reads it, and it is no plain variable's.
    bool looks = operands[0]->unknowns || (!graph->goal && !word_fits_64(load->slot->key));
    for (size_t i = graph->history.keyed.count, tried = 0; looks && i-- && tried++ < STORES_TRIED;) {
        const Event *store = graph->history.keyed.items[i];
        if (stores.count <= ALIAS_LIMIT && store != source && may_meet(graph, load, operands[0], store))
            stores.items[stores.count++] = store;
    }
    SORT(&stores, latest_first);
    size_t count = 1;
    UnknownSet in_keys = operands[0]->unknowns;
    FOR_EACH (item, &stores) {
        const Event *store = *item;
        operands[count] = add_or(graph, store->key, store->slot->key);
        in_keys |= operands[count++]->unknowns;
        operands[count++] = add_or(graph, store == source ? expr->in[0] : store->value, store->word);
    }
    graph->has_loads |= in_keys != 0;
    return in_keys ? combine(graph, expr, OP_SLOAD, operands, count) : add(graph, expr->in[0]);
}

static Node *build(Graph *graph, const Expr *expr) {
    bool is_opaque = expr->op == OP_KECCAK256 && (expr->place > expr->count * WORD_SIZE || expr->count > HASHED_LIMIT);
    if (expr->op == EXPR_CONSTANT || is_opaque || graph->nodes.count > NODE_LIMIT || graph->depth > NESTING_LIMIT)
        return constant(graph, expr->value);
    if (!expr->count) return add_leaf(graph, expr);
    if (expr->op == OP_SLOAD) return add_load(graph, expr);
    if (expr->op > EXPR_CONSTANT) return add(graph, expr->in[0]);
    const Expr *parts[3];
    bool is_mul_div = product_is_long_division(expr, parts) || (graph->is_wide && product_is_divided(expr, parts));
    Node *operands[HASHED_LIMIT];
    size_t count = is_mul_div ? COUNT_OF(parts) : expr->count;
    for (size_t i = 0; i < count; i++) operands[i] = add(graph, is_mul_div ? parts[i] : expr->in[i]);
    return combine(graph, expr, is_mul_div ? NODE_MUL_DIV : expr->op, operands, count);
}

static Node *add(Graph *graph, const Expr *expr) {
    const MapValue *known = map_find(&graph->by_expr, (uintptr_t)expr);
    if (known) return known->pointer;
    graph->depth++;
    Node *node = build(graph, expr);
    graph->depth--;
    return map_at(&graph->by_expr, (uintptr_t)expr)->pointer = node;
}

Graph graph_new(Unknowns *unknowns, bool is_wide) {
    Graph graph = {unknowns, history_new(unknowns->problem->trace), is_wide, .goal = NULL};
    graph.goal = add(&graph, unknowns->problem->goal->value);
    return graph;
}

void graph_close(Graph *graph, Solution *solution) {
    solution->effort += graph->computed / NODES_PER_EFFORT;
    history_free(&graph->history);
    vector_free(&graph->constraints);
    vector_free(&graph->active);
    vector_free(&graph->nodes);
    vector_free(&graph->hashes);
    map_free(&graph->by_expr);
    arena_free(&graph->arena);
}

static bool is_clock(const Node *node) {
    return node->op == OP_TIMESTAMP || node->op == OP_NUMBER;
}

// The free delays up to a reading of the clock.
static UnknownSet delays_before(const Graph *graph, const Node *clock) {
    size_t call = problem_call_of(graph->unknowns->problem, clock->expr);
    UnknownSet set = 0;
    FOR_EACH_UNKNOWN (i, graph->free & graph->unknowns->delays) {
        const Input *delay = &graph->unknowns->items[i].input;
        if (delay->call <= call && (delay->kind == INPUT_TIME_DELAY) == (clock->op == OP_TIMESTAMP)) set |= 1ull << i;
    }
    return set;
}

static unsigned bits_of(const Graph *graph, const Node *node) {
    if (node->op == NODE_UNKNOWN) {
        const AbiType *type = &graph->unknowns->items[__builtin_ctzll(node->unknowns)].type;
        return type->kind == ABI_INT || type->kind == ABI_FIXED_BYTES ? WORD_BITS : type->bits;
    }
    unsigned a = node->in[0]->bits, b = node->in[node->count - 1]->bits;
    switch (node->op) {
    case OP_LT ... OP_ISZERO: return 1;
    case OP_BYTE: return 8;
    case OP_AND:
    case OP_MOD: return MIN(a, b);
    case OP_OR:
    case OP_XOR: return MAX(a, b);
    case OP_ADD: return MIN(MAX(a, b) + 1, WORD_BITS);
    case OP_MUL: return MIN(a + b, WORD_BITS);
    case OP_DIV: return a;
    case OP_ADDMOD:
    case OP_MULMOD: return b;
    case OP_SHR: return node->in[0]->unknowns ? b : b - (unsigned)MIN(word_clamp(node->in[0]->value), b);
    case OP_TIMESTAMP:
    case OP_NUMBER: return MIN(MAX(word_bit_length(node->value), a) + 1, WORD_BITS);
    default: return WORD_BITS;
    }
}

// Leaves it only the free unknowns. Its operands have been through this.
static void settle(const Graph *graph, Node *node) {
    node->unknowns = is_clock(node) ? delays_before(graph, node) : node->count ? 0 : node->unknowns & graph->free;
    for (uint32_t i = 0; i < node->count; i++) {
        node->unknowns |= node->in[i]->unknowns;
        node->is_curved |= node->in[i]->is_curved && node->op != OP_KECCAK256;
    }
    node->steering &= graph->free;
    node->direct &= graph->free;
    node->bits = (uint16_t)(node->unknowns ? bits_of(graph, node) : word_bit_length(node->value));
    bool is_quotient = node->op == OP_DIV || node->op == OP_SDIV || node->op == NODE_MUL_DIV || node->op == OP_EXP;
    if (node->unknowns)
        node->is_curved |= is_quotient || (node->op == OP_MUL && node->in[0]->unknowns & node->in[1]->unknowns);
}

static void activate(Graph *graph, Node *node) {
    if (node->place || !node->unknowns) return;
    for (uint32_t i = 0; i < node->count; i++) activate(graph, node->in[i]);
    vector_push(&graph->active, node);
    node->place = (uint32_t)graph->active.count;
}

void graph_open(Graph *graph, UnknownSet wanted) {
    const Unknowns *unknowns = graph->unknowns;
    const Event *goal = unknowns->problem->goal;
    // Calldata grows with its lengths, so the checks that they lie within it will hold.
    bool is_of_lengths = wanted & unknowns->lengths;
    vector_push(&graph->constraints, (Constraint){graph->goal, word_is_zero(goal->value->value)});
    Events path = problem_path(unknowns->problem);
    for (size_t i = path.count; i-- && graph->nodes.count < NODE_LIMIT;) {
        const Event *event = &path.items[i];
        if (event->kind != EVENT_BRANCH || (is_of_lengths && event->value->taint & TAINT_SIZE)) continue;
        Node *node = add(graph, event->value);
        if (node->unknowns && !(graph->is_wide && node->tests_width))
            vector_push(&graph->constraints, (Constraint){node, !word_is_zero(event->value->value)});
    }
    UnknownSet allowed = is_of_lengths ? unknowns->lengths : ~unknowns->lengths;
    graph->free = wanted;
    for (UnknownSet before = 0; graph->free != before;) {
        before = graph->free;
        FOR_EACH (constraint, &graph->constraints) {
            UnknownSet more = graph->free | (constraint->node->steering & allowed);
            if (constraint->node->unknowns & graph->free && __builtin_popcountll(more) <= FREE_LIMIT)
                graph->free = more;
        }
    }
    FOR_EACH (node, &graph->nodes) settle(graph, *node);
    size_t kept = 0;
    FOR_EACH (constraint, &graph->constraints) {
        if (!constraint->node->unknowns || graph->active.count > ACTIVE_LIMIT) continue;
        activate(graph, constraint->node);
        graph->constraints.items[kept++] = *constraint;
    }
    graph->constraints.count = kept;
    for (size_t i = 0; i < unknowns->count; i++) graph->values[i] = unknowns->items[i].value;
}

static Word compute_hash(Graph *graph, const Node *node) {
    uint8_t input[HASHED_LIMIT * WORD_SIZE];
    for (size_t i = 0; i < node->count; i++) word_store(input + i * WORD_SIZE, node->in[i]->value);
    graph->computed += NODES_PER_HASH;
    return keccak((Bytes){input, node->expr->place});
}

static Word compute_clock(const Graph *graph, const Node *node) {
    Word reading = node->expr->value;
    FOR_EACH_UNKNOWN (i, node->unknowns)
        reading = word_add(reading, word_sub(graph->values[i], graph->unknowns->items[i].value));
    return reading;
}

static Word compute(Graph *graph, const Node *node) {
    Node *const *in = node->in;
    graph->computed++;
    switch (node->op) {
    case NODE_UNKNOWN: return graph->values[__builtin_ctzll(node->unknowns)];
    case NODE_MUL_DIV: return word_mul_div(in[0]->value, in[1]->value, in[2]->value);
    case OP_KECCAK256: return compute_hash(graph, node);
    case OP_SLOAD: return key_load(graph, node, in[0]->value);
    case OP_TIMESTAMP:
    case OP_NUMBER: return compute_clock(graph, node);
    default:
        return opcode_compute((uint8_t)node->op,
                              (Word[]){in[0]->value, in[node->count > 1]->value, in[node->count - 1]->value});
    }
}

static void compute_between(Graph *graph, UnknownSet changed, size_t first, size_t end) {
    for (Node **node = graph->active.items + first; node < graph->active.items + end; node++)
        if ((*node)->unknowns & changed) (*node)->value = compute(graph, *node);
}

void graph_compute(Graph *graph, UnknownSet changed) {
    compute_between(graph, changed, 0, graph->active.count);
}

void graph_compute_goal(Graph *graph, UnknownSet changed) {
    compute_between(graph, changed, 0, graph->goal->place);
}

void graph_suppose(Graph *graph, Node *node, Word value, const Node *last) {
    if (node->op != NODE_UNKNOWN) {
        node->value = value;
        compute_between(graph, node->unknowns, node->place, last->place);
        return;
    }
    // Several nodes may read one unknown.
    Word *own = &graph->values[__builtin_ctzll(node->unknowns)], kept = *own;
    *own = value;
    compute_between(graph, node->unknowns, 0, last->place);
    *own = kept;
}

size_t graph_count_failing(Graph *graph) {
    size_t count = 0;
    FOR_EACH (constraint, &graph->constraints) count += constraint_fails(constraint);
    graph->computed += graph->constraints.count / 4;
    return count;
}

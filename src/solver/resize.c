#include "solver/resize.h"

#include "base/random.h"
#include "solver/graph.h"
#include "solver/lengths.h"
#include "subject/tree.h"

enum { LENGTHS_TRIED = 24, EQUATION_DEPTH = 6 };

// Some lengths of one call, and what they are all to become.
typedef struct Resizing {
    UnknownSet set;
    size_t length;
    size_t failing; // constraints
} Resizing;

// The one, and those of its call that are as long: they probably have to be.
static UnknownSet with_its_equals(const Graph *graph, size_t index) {
    const Unknown *items = graph->unknowns->items, *own = &items[index];
    UnknownSet set = 0;
    FOR_EACH_UNKNOWN (i, graph->free)
        if (items[i].input.call == own->input.call && items[i].input.node == own->input.node &&
            word_equal(items[i].value, own->value))
            set |= 1ull << i;
    return set;
}

static void set_all(Graph *graph, UnknownSet set, size_t length) {
    FOR_EACH_UNKNOWN (i, set) graph->values[i] = word_of(length);
}

// Tries the nearest lengths that turn the goal. Any of them ends some loop elsewhere, so the best is that which breaks
// fewest constraints.
static void try_lengths(Graph *graph, UnknownSet set, Resizing *best) {
    const Unknown *unknown = &graph->unknowns->items[__builtin_ctzll(set)];
    size_t present = word_clamp(unknown->value), most = word_clamp(unknown->most), tried = 0;
    uint64_t limit = graph->computed + graph->unknowns->problem->effort;
    for (size_t step = 2; step / 2 <= MAX(present, most) && tried < LENGTHS_TRIED && graph->computed < limit; step++) {
        size_t length = step % 2 ? present - step / 2 : present + step / 2;
        if (length > most) continue;
        set_all(graph, set, length);
        graph_compute_goal(graph, set);
        if (constraint_fails(graph->constraints.items)) continue;
        tried++;
        graph_compute(graph, set);
        size_t failing = graph_count_failing(graph);
        if (failing < best->failing) *best = (Resizing){set, length, failing};
    }
    set_all(graph, set, present);
    graph_compute(graph, set);
}

static bool solve_length(Unknowns *unknowns, Solution *solution, Arena *arena) {
    const Expr *goal = unknowns->problem->goal->value;
    UnknownSet wanted = unknowns_in(unknowns, goal);
    if (!(wanted & unknowns->lengths) || goal->taint & TAINT_SIZE) return false;
    Graph graph = graph_new(unknowns, false);
    wanted = graph.goal->direct & unknowns->lengths;
    if (wanted) graph_open(&graph, wanted);
    Resizing best = {.failing = SIZE_MAX};
    FOR_EACH_UNKNOWN (i, wanted) {
        try_lengths(&graph, 1ull << i, &best);
        if (with_its_equals(&graph, i) != 1ull << i) try_lengths(&graph, with_its_equals(&graph, i), &best);
    }
    graph_close(&graph, solution);
    if (!best.set) return false;
    size_t places[UNKNOWN_LIMIT], count = 0;
    FOR_EACH_UNKNOWN (i, best.set) places[count++] = unknowns->items[i].input.place;
    const Input *input = &unknowns->items[__builtin_ctzll(best.set)].input;
    solution->sequence = unknowns_copy_sequence(unknowns, arena);
    lengths_set(arena, unknowns->problem->trace->sandbox->subject,
                tree_edit(arena, &solution->sequence.items[input->call], input->node), places, count, best.length);
    return true;
}

// What an argument's hash was of, and what it would have to be of.
typedef struct Rewrite {
    const Expr *hash;
    Bytes from, to;
} Rewrite;

static bool find_rewrite(const Preimages *preimages, const Expr *expr, int depth, Rewrite *rewrite) {
    for (size_t side = 0; (expr->op == OP_EQ || expr->op == OP_SUB || expr->op == OP_XOR) && side < 2; side++) {
        const Expr *hash = unknowns_origin(expr->in[side]);
        if (hash->op != OP_KECCAK256 || !(hash->taint & TAINT_ARGUMENT)) continue;
        const Preimage *from = preimages_find(preimages, hash->value);
        const Preimage *to = preimages_find(preimages, expr->in[!side]->value);
        if (!from || !to || from->input.size == to->input.size) continue;
        *rewrite = (Rewrite){hash, from->input, to->input};
        return true;
    }
    for (uint32_t i = 0; depth && expr->op != OP_KECCAK256 && i < expr->count; i++)
        if (find_rewrite(preimages, expr->in[i], depth - 1, rewrite)) return true;
    return false;
}

// What was hashed is either a piece of the string, or all of it with other bytes around it that both sides have.
static bool rewrite_string(Arena *arena, Random *random, Bytes *text, const Rewrite *rewrite) {
    Bytes from = rewrite->from, to = rewrite->to;
    for (size_t at = 0; text->size < from.size && at + text->size <= from.size; at++) {
        size_t after = from.size - at - text->size;
        if (at + after > to.size || !bytes_equal((Bytes){from.data + at, text->size}, *text) ||
            memcmp(from.data, to.data, at) != 0 ||
            memcmp(from.data + from.size - after, to.data + to.size - after, after) != 0)
            continue;
        *text = bytes_copy(arena, (Bytes){to.data + at, to.size - at - after});
        return true;
    }
    size_t chosen = 0, seen = 0;
    for (size_t at = 0; at + from.size <= text->size; at++)
        if (!memcmp(text->data + at, from.data, from.size) && random_one_in(random, ++seen)) chosen = at;
    if (seen)
        *text = bytes_join(arena, bytes_join(arena, (Bytes){text->data, chosen}, to),
                           bytes_after(*text, chosen + from.size));
    return seen;
}

static bool rewrite_any(Arena *arena, Random *random, AbiValue *value, const Rewrite *rewrite) {
    if (abi_is_byte_string(value->type) && !value->count) return rewrite_string(arena, random, &value->bytes, rewrite);
    for (size_t i = 0, start = random_below(random, value->count); i < value->count; i++)
        if (rewrite_any(arena, random, &value->items[(start + i) % value->count], rewrite)) return true;
    return false;
}

static bool solve_hash(Unknowns *unknowns, Solution *solution, Arena *arena) {
    const Problem *problem = unknowns->problem;
    const Subject *subject = problem->trace->sandbox->subject;
    Rewrite rewrite;
    if (!find_rewrite(&problem->trace->preimages, problem->goal->value, EQUATION_DEPTH, &rewrite)) return false;
    const Expr *source = rewrite.hash;
    while (source->count && expr_tainted_operand(source, TAINT_ARGUMENT))
        source = expr_tainted_operand(source, TAINT_ARGUMENT);
    Sequence sequence = unknowns_copy_sequence(unknowns, arena);
    Call *root = &sequence.items[problem_call_of(problem, source)];
    if (source->op != EXPR_ARGUMENT || source->node >= tree_size(root)) return false;
    Call *call = tree_edit(arena, root, source->node);
    Random random = random_seeded(problem->seed);
    AbiValue arguments;
    if (!arguments_decode(arena, &arguments, subject, call) || !rewrite_any(arena, &random, &arguments, &rewrite))
        return false;
    arguments_set(arena, subject, call, &arguments);
    solution->sequence = sequence;
    return true;
}

bool resize_solve(Unknowns *unknowns, Solution *solution, Arena *arena) {
    return solve_hash(unknowns, solution, arena) || solve_length(unknowns, solution, arena);
}

#include "solver/local_search.h"

#include "solver/graph.h"
#include "solver/moves.h"

enum {
    CANDIDATES = 3,
    NOISE_RARITY = 8,
    RESTART_PERIOD = 120,
    EFFORT_SHARE = 4,
    ROUNDS_PER_CHOICE = 16,
    LEAST_CURVE = 32
};

static void copy_values(Word *to, const Word *from, UnknownSet set) {
    FOR_EACH_UNKNOWN (i, set) to[i] = from[i];
}

static void assign(Graph *graph, const Word *values, UnknownSet set) {
    copy_values(graph->values, values, set);
    graph_compute(graph, set);
}

// Null if none fails.
static const Constraint *pick_failing(Mover *mover) {
    const Constraint *picked = NULL;
    size_t count = 0;
    FOR_EACH (constraint, &mover->graph->constraints)
        if (constraint_fails(constraint) && random_one_in(&mover->random, ++count)) picked = constraint;
    mover->graph->computed += mover->graph->constraints.count;
    return picked;
}

// The best of a few moves, even if it makes things worse: that is how it leaves a dead end.
static void step(Mover *mover, const Constraint *failing) {
    Graph *graph = mover->graph;
    if (random_one_in(&mover->random, NOISE_RARITY)) {
        mover_move(mover, failing);
        return;
    }
    Word before[UNKNOWN_LIMIT], best[UNKNOWN_LIMIT];
    copy_values(before, graph->values, graph->free);
    UnknownSet best_set = 0;
    size_t least = SIZE_MAX;
    for (int i = 0; i < CANDIDATES; i++) {
        mover_move(mover, failing);
        if (!mover->changed) continue;
        size_t cost = 2 * graph_count_failing(graph) + constraint_fails(failing);
        if (!cost) return;
        if (cost < least) {
            least = cost;
            best_set = mover->changed;
            copy_values(best, graph->values, best_set);
        }
        assign(graph, before, mover->changed);
    }
    assign(graph, best, best_set);
}

// A small system is soon seen to have no easy answer, unless there are curves to follow or keys to go through.
static uint64_t limit_of(const Mover *mover) {
    const Graph *graph = mover->graph;
    uint64_t effort = graph->unknowns->problem->effort;
    uint64_t size = graph->active.count + (graph->goal->is_curved || graph->has_loads ? LEAST_CURVE : 0);
    return MIN(effort / EFFORT_SHARE * NODES_PER_EFFORT,
               effort / 1000 * size * size + ROUNDS_PER_CHOICE * mover->choices * size);
}

static bool descend(Graph *graph) {
    Mover mover = {graph, random_seeded(graph->unknowns->problem->seed), .changed = 0};
    Word original[UNKNOWN_LIMIT];
    copy_values(original, graph->values, graph->free);
    uint64_t start = graph->computed, steps = 0;
    for (const Constraint *failing; (failing = pick_failing(&mover));) {
        if (graph->computed - start > limit_of(&mover)) return false;
        if (++steps % RESTART_PERIOD == 0 && random_one_in(&mover.random, 2))
            assign(graph, original, graph->free);
        else
            step(&mover, failing);
    }
    // The graph does not know all that an input does, so none is changed without need.
    Word found[UNKNOWN_LIMIT];
    copy_values(found, graph->values, graph->free);
    FOR_EACH_UNKNOWN (i, graph->free) {
        if (word_equal(found[i], original[i])) continue;
        assign(graph, original, 1ull << i);
        if (graph_count_failing(graph)) assign(graph, found, 1ull << i);
    }
    return true;
}

static bool solve(Graph *graph, Solution *solution, Arena *arena) {
    const Unknowns *unknowns = graph->unknowns;
    UnknownSet wanted = graph->goal->steering & ~unknowns->lengths;
    if (!wanted) return false;
    graph_open(graph, wanted);
    if (!descend(graph)) return false;
    solution->sequence = unknowns_copy_sequence(unknowns, arena);
    FOR_EACH_UNKNOWN (i, graph->free) unknown_set(&unknowns->items[i], arena, solution->sequence, graph->values[i]);
    return true;
}

bool local_search(Unknowns *unknowns, bool is_known, Solution *solution, Arena *arena) {
    Graph graph = graph_new(unknowns, false);
    solution->is_keyed = graph.has_loads;
    bool is_solved = (!is_known || graph.has_loads) && solve(&graph, solution, arena), tests_width = false;
    FOR_EACH (constraint, &graph.constraints) tests_width |= constraint->node->tests_width;
    // A library divides a product in one way if it fits in a word, and in another if not. The answer may lie in either.
    bool may_widen = !is_solved && tests_width && graph.goal->is_curved && !graph.goal->tests_width;
    graph_close(&graph, solution);
    if (!may_widen) return is_solved;
    graph = graph_new(unknowns, true);
    is_solved = solve(&graph, solution, arena);
    graph_close(&graph, solution);
    return is_solved;
}

#include "solver/solver.h"

#include "solver/encode.h"
#include "solver/local_search.h"
#include "solver/resize.h"

enum {
    EFFORT_PER_GATE = 16,    // building the circuit must leave effort for searching it
    EFFORT_PER_QUERY = 2000, // what Z3 takes before it counts any
    QUERIES_PER_CONTEXT = 200,
    ANSWER_LIMIT = 1 << 16,      // then all are forgotten
    BACKSTOP_MILLISECONDS = 700, // a few of Z3's steps do not count their effort
};

struct Solver {
    Z3_context z3; // keeps every term ever made in it, so it is replaced now and then
    Z3_tactic tactic;
    uint64_t queries, spent;
    Map answered; // by a problem's fingerprint
};

Solver *solver_new(void) {
    return NEW(Solver);
}

static void stop_z3(Solver *solver) {
    if (!solver->z3) return;
    Z3_tactic_dec_ref(solver->z3, solver->tactic);
    Z3_del_context(solver->z3);
}

void solver_free(Solver *solver) {
    if (!solver) return;
    stop_z3(solver);
    map_free(&solver->answered);
    free(solver);
}

static void start_z3(Solver *solver) {
    static const char *const steps[] = {"simplify", "propagate-values", "solve-eqs", "simplify", "bit-blast", "sat"};
    stop_z3(solver);
    Z3_config config = Z3_mk_config();
    Z3_context z3 = solver->z3 = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_set_error_handler(z3, NULL);
    solver->tactic = NULL;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Z3_tactic step = Z3_mk_tactic(z3, steps[i]), before = solver->tactic;
        Z3_tactic_inc_ref(z3, step);
        solver->tactic = before ? Z3_tactic_and_then(z3, before, step) : step;
        if (!before) continue;
        Z3_tactic_inc_ref(z3, solver->tactic);
        Z3_tactic_dec_ref(z3, before);
        Z3_tactic_dec_ref(z3, step);
    }
    solver->queries = solver->spent = 0;
}

static UnknownSet unknowns_of_event(Unknowns *unknowns, const Event *event) {
    UnknownSet set = event->kind == EVENT_BRANCH ? unknowns_in(unknowns, event->value) : 0;
    return set & ~unknowns->lengths;
}

// Frees the goal's unknowns, and then those that earlier branches tie to them.
static UnknownSet choose_free(Unknowns *unknowns) {
    const Problem *problem = unknowns->problem;
    UnknownSet chosen = unknowns_of_event(unknowns, problem->goal), before = 0;
    Events path = problem_path(problem);
    while (chosen != before) {
        before = chosen;
        for (size_t i = path.count; i--;) {
            UnknownSet set = unknowns_of_event(unknowns, &path.items[i]);
            if (set & chosen && __builtin_popcountll(set | chosen) <= FREE_LIMIT) chosen |= set;
        }
    }
    return chosen;
}

static uint64_t shape_of(Unknowns *unknowns, UnknownSet free, const Expr *expr, Map *shapes) {
    UnknownSet open = unknowns_in(unknowns, expr) & free;
    if (!open) return word_hash(expr->value);
    // A reading of the clock is its unknown delay added to a fixed time, and that time is part of the question.
    if (!expr->count)
        return hash_mix(open, word_hash(word_sub(expr->value, unknowns->items[__builtin_ctzll(open)].value)));
    const MapValue *known = map_find(shapes, (uintptr_t)expr);
    if (known) return known->number;
    uint64_t shape = expr->op;
    for (uint32_t i = 0; i < expr->count; i++) shape = hash_mix(shape, shape_of(unknowns, free, expr->in[i], shapes));
    return map_at(shapes, (uintptr_t)expr)->number = shape;
}

// Equal for problems with the same constraints, whatever the unknowns' values in the trace.
static uint64_t fingerprint_of(Unknowns *unknowns, UnknownSet free) {
    const Problem *problem = unknowns->problem;
    Map shapes = {0};
    uint64_t fingerprint = vector_last(&problem->sequence)->function->id;
    for (const Event *event = problem->trace->events.items; event <= problem->goal; event++)
        if (unknowns_of_event(unknowns, event) & free)
            fingerprint = hash_mix(fingerprint + word_is_zero(event->value->value),
                                   shape_of(unknowns, free, event->value, &shapes));
    map_free(&shapes);
    return hash_mix(fingerprint, problem->goal->pc);
}

static Z3_ast as_taken(Encoder *encoder, const Event *branch, bool is_turned) {
    Z3_ast truth = encode_truth(encoder, branch->value);
    return word_is_zero(branch->value->value) != is_turned ? Z3_mk_not(encoder->z3, truth) : truth;
}

// The goal turned, while the path to it and the slots on the way stay as they were, as far back as the circuit's size
// allows. Null if the goal itself is too large.
static Z3_ast formula_of(Encoder *encoder) {
    const Problem *problem = encoder->unknowns->problem;
    Z3_ast goal = as_taken(encoder, problem->goal, true);
    if (encoder->is_approximate || encoder->gates > 2 * encoder->gate_limit) return NULL;
    vector_push(&encoder->facts, goal);
    Events path = problem_path(problem);
    for (size_t i = path.count; i-- && encoder->gates < 2 * encoder->gate_limit;) {
        const Event *event = &path.items[i];
        bool is_branch = event->kind == EVENT_BRANCH;
        const Expr *expr = is_branch ? event->value : event->key;
        if (!expr || (is_branch && !encode_is_open(encoder, expr))) continue;
        Z3_ast part = is_branch ? as_taken(encoder, event, false) : encode_unchanged(encoder, expr);
        if (part) vector_push(&encoder->facts, part);
    }
    return encoder->gates > 4 * encoder->gate_limit
               ? NULL
               : Z3_mk_and(encoder->z3, (unsigned)encoder->facts.count, encoder->facts.items);
}

static uint64_t effort_so_far(Z3_context z3, Z3_solver engine) {
    Z3_stats statistics = Z3_solver_get_statistics(z3, engine);
    Z3_stats_inc_ref(z3, statistics);
    uint64_t effort = 0;
    for (unsigned i = 0; i < Z3_stats_size(z3, statistics); i++)
        if (string_equal(Z3_stats_get_key(z3, statistics, i), "rlimit count"))
            effort = Z3_stats_is_uint(z3, statistics, i) ? Z3_stats_get_uint_value(z3, statistics, i)
                                                         : (uint64_t)Z3_stats_get_double_value(z3, statistics, i);
    Z3_stats_dec_ref(z3, statistics);
    return effort;
}

static Sequence read_model(Encoder *encoder, Z3_solver engine, Arena *arena) {
    Sequence solved = unknowns_copy_sequence(encoder->unknowns, arena);
    Z3_model model = Z3_solver_get_model(encoder->z3, engine);
    Z3_model_inc_ref(encoder->z3, model);
    for (size_t i = 0; i < encoder->unknowns->count; i++) {
        Word word;
        if (encode_read(encoder, model, i, &word)) unknown_set(&encoder->unknowns->items[i], arena, solved, word);
    }
    Z3_model_dec_ref(encoder->z3, model);
    return solved;
}

static Solution ask(Solver *solver, Encoder *encoder, Z3_ast formula, Arena *arena) {
    Z3_context z3 = solver->z3;
    Z3_solver engine = Z3_mk_solver_from_tactic(z3, solver->tactic);
    Z3_solver_inc_ref(z3, engine);
    Z3_params limits = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, limits);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "rlimit"), (unsigned)encoder->unknowns->problem->effort);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "timeout"), BACKSTOP_MILLISECONDS);
    Z3_params_set_bool(z3, limits, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, engine, limits);
    Z3_params_dec_ref(z3, limits);
    Z3_solver_assert(z3, engine, formula);
    Z3_lbool result = Z3_solver_check(z3, engine);
    Solution solution = {.answer = result == Z3_L_TRUE    ? ANSWER_SOLVED
                                   : result == Z3_L_FALSE ? ANSWER_IMPOSSIBLE
                                                          : ANSWER_TOO_HARD};
    if (result == Z3_L_TRUE) solution.sequence = read_model(encoder, engine, arena);
    uint64_t spent = effort_so_far(z3, engine);
    solution.effort = EFFORT_PER_QUERY + (spent > solver->spent ? spent - solver->spent : 0);
    solver->spent = spent;
    Z3_solver_dec_ref(z3, engine);
    return solution;
}

static void try_z3(Solver *solver, Unknowns *unknowns, UnknownSet free, Solution *solution, Arena *arena) {
    if (!solver->z3 || solver->queries++ == QUERIES_PER_CONTEXT) start_z3(solver);
    Encoder encoder = {.z3 = solver->z3,
                       .unknowns = unknowns,
                       .free = free,
                       .gate_limit = unknowns->problem->effort / EFFORT_PER_GATE};
    Z3_ast formula = formula_of(&encoder);
    Solution answer = formula ? ask(solver, &encoder, formula, arena) : (Solution){.answer = ANSWER_TOO_HARD};
    solution->answer = answer.answer;
    solution->sequence = answer.sequence;
    solution->is_by_z3 = answer.answer == ANSWER_SOLVED;
    solution->z3_effort = answer.effort + (formula ? encoder.gates : 0);
    solution->effort += solution->z3_effort;
    encoder_free(&encoder);
}

// With every length as it is.
static Solution solve_in_place(Solver *solver, Unknowns *unknowns, Arena *arena) {
    UnknownSet free = choose_free(unknowns);
    if (solver->answered.count >= ANSWER_LIMIT) map_clear(&solver->answered);
    MapValue *is_answered = free ? map_at(&solver->answered, fingerprint_of(unknowns, free)) : &(MapValue){0};
    Solution solution = {.answer = is_answered->number ? ANSWER_KNOWN : free ? ANSWER_TOO_HARD : ANSWER_NO_INPUT};
    if (local_search(unknowns, is_answered->number, &solution, arena))
        solution.answer = ANSWER_SOLVED;
    else if (solution.answer == ANSWER_TOO_HARD && !unknowns->problem->skips_z3)
        try_z3(solver, unknowns, free, &solution, arena);
    is_answered->number = solution.answer != ANSWER_TOO_HARD;
    return solution;
}

Solution solver_solve(Solver *solver, const Problem *problem, Arena *arena) {
    Unknowns unknowns = {.problem = problem};
    Solution solution = solve_in_place(solver, &unknowns, arena);
    if (solution.answer != ANSWER_SOLVED && resize_solve(&unknowns, &solution, arena)) solution.answer = ANSWER_SOLVED;
    unknowns_free(&unknowns);
    return solution;
}

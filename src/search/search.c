#include "search/search.h"

#include "sandbox/setup/genesis.h"
#include "search/admission.h"
#include "search/execute.h"
#include "search/papers/planner.h"
#include "search/schedule.h"
#include "search/stages/deploy.h"
#include "search/stages/overhear.h"
#include "search/stages/step.h"
#include "search/stages/trim.h"
#include "search/stages/walk.h"

enum { PATIENCE = 48 }; // fruitless runs of a branch before it stops reporting, until it is armed again
enum { PLAN_TRIES = 16 };

struct Search {
    Executor executor;
    Generator generator;
    Solving solving;
    Speculation speculation;
    Scenarios scenarios;
    Sequence deployments; // the first that succeeded
};

Search *search_new(const Subject *subject, const SearchOptions *options, Error *error) {
    Search *search = NEW(Search);
    Executor *ex = search->solving.executor = search->speculation.executor = &search->executor;
    ex->subject = subject;
    ex->options = *options;
    ex->gen = &search->generator;
    ex->results.coverage = coverage_new(subject->project);
    ex->sandbox = ex->runner.sandbox = ex->watch.sandbox =
        watch_new_sandbox(subject, options->kinds, &ex->results.coverage, options->stop, error);
    ex->triage.replayer = ex->sandbox ? replayer_new_stoppable(subject, options->kinds, options->stop, error) : NULL;
    if (!ex->triage.replayer) {
        search_free(search);
        return NULL;
    }
    size_t functions = subject->functions.count;
    ex->watch.runner = &ex->runner;
    ex->watch.kinds = options->kinds;
    ex->sandbox->vm->feedback.patience = PATIENCE;
    ex->turn_limit = USUAL_TURN_LIMIT;
    ex->pace = 1;
    ex->corpus.deployment_count = subject->deployed.count;
    ex->novelty.feedback = &ex->sandbox->vm->feedback;
    ex->novelty.dataflow = &ex->gen->dataflow;
    ex->results.tallies = ARENA_ARRAY(&ex->arena, Tally, functions);
    ex->energy.scores = arena_alloc(&ex->arena, functions * sizeof *ex->energy.scores);
    ex->energy.by_model = ARENA_ARRAY(&ex->arena, uint8_t, functions);
    ex->survey = survey_new(subject);
    ex->stage_began = clock_seconds();
    evolution_init(&ex->evolution);
    ex->evolution.heeds_distance = ex->options.heeds_distance;
    *ex->gen = (Generator){subject,
                           ex->sandbox,
                           &ex->runner,
                           &ex->corpus,
                           &ex->survey,
                           &ex->evolution,
                           ex->results.effort.mutators,
                           options->disabled,
                           random_seeded(options->seed),
                           .call_stats = ARENA_ARRAY(&ex->arena, CallStats, functions),
                           .catalog = &ex->sandbox->catalog};
    dictionary_read_code(&ex->gen->dictionary, ex->sandbox);
    return search;
}

void search_free(Search *search) {
    if (!search) return;
    solving_free(&search->solving);
    speculation_free(&search->speculation);
    Generator *gen = &search->generator;
    dictionary_free(&gen->dictionary);
    precedents_free(&gen->precedents);
    neighbourhood_free(&gen->neighbourhood);
    vector_free(&gen->means.tokens);
    vector_free(&gen->means.amounts);
    vector_free(&gen->means.ids);
    vector_free(&gen->comparisons);
    vector_free(&gen->reads);
    vector_free(&gen->writes);
    vector_free(&gen->involved);
    inputs_free(&gen->inputs);
    map_free(&gen->fits);
    arena_free(&gen->scratch);
    Executor *ex = &search->executor;
    vector_free(&ex->newcomers);
    vector_free(&ex->novelty.fresh);
    energy_free(&ex->energy);
    survey_free(&ex->survey);
    replayer_free(ex->triage.replayer);
    triage_free(&ex->triage);
    corpus_free(&ex->corpus);
    watch_free(&ex->watch);
    runner_free(&ex->runner);
    sandbox_free(ex->sandbox);
    coverage_free(&ex->results.coverage);
    tally_free_examples(&ex->results.examples);
    vector_free(&ex->objectives.holders);
    arena_free(&ex->objectives.arena);
    arena_free(&ex->arena);
    free(search);
}

static bool run_whole(Executor *ex, Sequence sequence, Stage stage, Lead lead) {
    executor_enter(ex, stage);
    execute_afresh(ex, sequence_before_last(sequence));
    ex->lead = lead;
    ex->turn_limit = INT64_MAX;
    bool is_deployed = execute_sequence(ex, sequence);
    ex->turn_limit = USUAL_TURN_LIMIT;
    return is_deployed;
}

void search_offer(Search *search, Sequence sequence, Method ancestor) {
    run_whole(&search->executor, sequence, STAGE_IMPORT, (Lead){ancestor, true});
    if (corpus_is_full(&search->executor.corpus)) step_retire_entries(&search->executor, &search->solving);
}

void search_restore(Search *search, Sequence sequence) {
    Executor *ex = &search->executor;
    uint64_t before = ex->results.calls, limit = ex->options.call_limit;
    ex->options.call_limit = UINT64_MAX / 2;
    search_offer(search, sequence, METHOD_NONE);
    uint64_t made = ex->results.calls - before;
    ex->results.restored_calls += made;
    ex->options.call_limit = limit + MIN(made, UINT64_MAX - limit);
}

static void run_proposal(Executor *ex, const Proposal *proposal, Method method) {
    if (!run_whole(ex, proposal->sequence, STAGE_MODEL, (Lead){method, false})) return;
    Sequence effective = runner_sequence(&ex->runner);
    if (!proposal->is_seed || effective.count <= deployment_count(ex->gen)) return;
    CorpusEntry *entry = corpus_add(&ex->corpus, effective, -schedule_head_start(ex));
    entry->is_lasting = true;
    entry->method = method;
    executor_share(ex, entry);
}

static void try_plan(Executor *ex, Sequence deployments, const Plan *plan) {
    if (!run_whole(ex, deployments, STAGE_MODEL, (Lead){0})) return;
    ex->lead = (Lead){plan->method, false};
    for (int i = 0; i < PLAN_TRIES; i++) execute_sequence(ex, planner_follow(ex->gen, plan));
}

void search_advise(Search *search, const Advice *advice) {
    Executor *ex = &search->executor;
    energy_take_advice(&ex->energy, &ex->gen->random, advice);
    FOR_EACH (proposal, &advice->proposals) run_proposal(ex, proposal, advice->method);
    FOR_EACH (plan, &advice->plans)
        if (plan->method) try_plan(ex, search->deployments, plan);
    trim_newcomers(ex);
}

bool search_start(Search *search, Error *error) {
    Executor *ex = &search->executor;
    executor_enter(ex, STAGE_WALKS);
    if (!deploy_first(ex, error)) return false;
    const Sandbox *sandbox = ex->sandbox;
    bool has_function = false;
    FOR_EACH (target, &sandbox->catalog.targets) has_function |= target->function->is_declared;
    if (!deployment_count(ex->gen)) execute_nothing(ex);
    if (!has_function && (ex->subject->rules.needs_targets || !sandbox->catalog.properties.count))
        return FAIL(error, "%s has no function to call", ex->subject->name);
    admission_survey(ex);
    overhear(ex);
    CorpusEntry *root = corpus_add(&ex->corpus, runner_sequence(&ex->runner), 0);
    root->is_lasting = true;
    ex->sandbox->overlay.is_rationed = true;
    search->deployments = sequence_copy(&ex->arena, root->opening->calls);
    walk_each_test(ex);
    trim_newcomers(ex);
    return true;
}

bool search_step(Search *search) {
    Executor *ex = &search->executor;
    if (!ex->sandbox->catalog.targets.count || !ex->subject->rules.depth) return false;
    step_take(ex, &search->solving, &search->speculation, &search->scenarios);
    return !executor_is_done(ex);
}

void search_finish(Search *search) {
    FOR_EACH (holder, &search->executor.objectives.holders)
        if (holder->entry) executor_share(&search->executor, holder->entry);
}

Sequence search_deployments(const Search *search) {
    return search->deployments;
}

Sandbox *search_sandbox(Search *search) {
    return search->executor.sandbox;
}

Sequence search_latest(const Search *search) {
    return runner_sequence(&search->executor.runner);
}

Sequence search_nearest(Arena *arena, const Search *search, const Branch *branch) {
    const CorpusEntry *entry = corpus_nearest(&search->executor.corpus, branch);
    return entry ? corpus_sequence(arena, entry) : (Sequence){0};
}

const SearchResults *search_results(Search *search) {
    Executor *ex = &search->executor;
    SearchResults *results = &ex->results;
    Sandbox *sandbox = ex->sandbox;
    results->effort.trace_seconds = ex->triage.replayer->trace_seconds;
    results->optima = objectives_describe(&ex->objectives, sandbox);
    results->corpus_size = ex->corpus.queue.count;
    results->chain = sandbox->overlay.chain;
    results->gaps = sandbox->gaps;
    results->trials = sandbox->trials;
    results->unproved = ex->triage.unproved;
    results->unknown_cheatcode = sandbox->cheats.unknown;
    FOR_EACH (target, &sandbox->catalog.targets) {
        const Function *function = target->function;
        results->tallies[function->id].is_target = function->is_declared;
        results->coverage.items[function->contract->index].is_target |= function->role == ROLE_TARGET;
    }
    FOR_EACH (check, &sandbox->catalog.properties) results->tallies[check->function->id].is_check = true;
    FOR_EACH (check, &sandbox->catalog.objectives) results->tallies[check->function->id].is_check = true;
    return results;
}

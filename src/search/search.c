#include "base/clock.h"
#include "search/execute.h"
#include "search/papers/planner.h"
#include "search/stages/deploy.h"
#include "search/stages/objectives.h"
#include "search/stages/walk.h"

enum { PATIENCE = 48 }; // fruitless runs of a branch before it stops reporting, until it is armed again
enum { SEED_HEAD_START = 2000, PLAN_TRIES = 16 };

Search *search_new(const Subject *subject, const SearchOptions *options, Error *error) {
    Search *search = NEW(Search);
    search->subject = subject;
    search->options = *options;
    search->random = random_seeded(options->seed);
    search->results.coverage = coverage_new(subject->project);
    search->sandbox = search->runner.sandbox = search->watch.sandbox =
        watch_new_sandbox(subject, options->kinds, &search->results.coverage, options->stop, error);
    search->triage.replayer =
        search->sandbox ? replayer_new_stoppable(subject, options->kinds, options->stop, error) : NULL;
    if (!search->triage.replayer) {
        search_free(search);
        return NULL;
    }
    search->watch.runner = &search->runner;
    search->watch.kinds = options->kinds;
    search->sandbox->vm->feedback.patience = PATIENCE;
    search->turn_limit = USUAL_TURN_LIMIT;
    search->call_stats = ARENA_ARRAY(&search->arena, CallStats, subject->functions.count);
    search->results.tallies = ARENA_ARRAY(&search->arena, Tally, subject->functions.count);
    search->energy.scores = arena_alloc(&search->arena, subject->functions.count * sizeof *search->energy.scores);
    search->energy.by_model = ARENA_ARRAY(&search->arena, uint8_t, subject->functions.count);
    search->survey = survey_new(subject);
    search->stage_began = clock_seconds();
    evolution_init(&search->evolution);
    dictionary_read_code(&search->dictionary, search->sandbox);
    return search;
}

void search_free(Search *search) {
    if (!search) return;
    solving_free(&search->solving);
    speculation_free(&search->speculation);
    energy_free(&search->energy);
    survey_free(&search->survey);
    replayer_free(search->triage.replayer);
    triage_free(&search->triage);
    corpus_free(&search->corpus);
    watch_free(&search->watch);
    runner_free(&search->runner);
    sandbox_free(search->sandbox);
    dictionary_free(&search->dictionary);
    coverage_free(&search->results.coverage);
    vector_free(&search->comparisons);
    vector_free(&search->leaves);
    vector_free(&search->holders);
    map_free(&search->fits);
    arena_free(&search->optima_arena);
    arena_free(&search->scratch);
    arena_free(&search->arena);
    free(search);
}

Stage search_enter(Search *search, Stage stage) {
    Stage before = search->stage;
    double now = clock_seconds();
    search->results.effort.stages[before].seconds += now - search->stage_began;
    search->stage_began = now;
    search->stage = stage;
    if (stage != STAGE_REPLAYER && before != STAGE_REPLAYER) search->evolution.applied = 0;
    return before;
}

static bool run_whole(Search *search, Sequence sequence, Stage stage, Lead lead) {
    search_enter(search, stage);
    execute_afresh(search, sequence_before_last(sequence));
    search->lead = lead;
    search->turn_limit = INT64_MAX;
    bool is_deployed = execute_sequence(search, sequence);
    search->turn_limit = USUAL_TURN_LIMIT;
    return is_deployed;
}

void search_offer(Search *search, Sequence sequence, Method ancestor) {
    run_whole(search, sequence, STAGE_IMPORT, (Lead){ancestor, true});
}

static void run_proposal(Search *search, const Proposal *proposal, Method method) {
    if (!run_whole(search, proposal->sequence, STAGE_MODEL, (Lead){method, false})) return;
    Sequence effective = runner_sequence(&search->runner);
    if (!proposal->is_seed || effective.count <= deployment_count(search)) return;
    CorpusEntry *entry = corpus_add(&search->corpus, effective, SEED_HEAD_START);
    entry->is_lasting = true;
    entry->method = method;
    search_share(search, entry);
}

static void try_plan(Search *search, const Plan *plan) {
    Sequence deployments = search_deployments(search);
    if (!run_whole(search, deployments, STAGE_MODEL, (Lead){0})) return;
    search->lead = (Lead){plan->method, false};
    for (int i = 0; i < PLAN_TRIES; i++) execute_sequence(search, planner_follow(search, plan));
}

void search_advise(Search *search, const Advice *advice) {
    energy_take_advice(search, advice);
    FOR_EACH (proposal, &advice->proposals) run_proposal(search, proposal, advice->method);
    FOR_EACH (plan, &advice->plans)
        if (plan->method) try_plan(search, plan);
}

void search_survey(Search *search) {
    dictionary_read_code(&search->dictionary, search->sandbox);
    if (!survey_update(&search->survey, search->sandbox, &search->results.coverage)) return;
    Advice advice = {0};
    survey_advise(&search->survey, search->sandbox, &advice);
    search_advise(search, &advice);
    advice_free(&advice);
}

bool search_start(Search *search, Error *error) {
    search_enter(search, STAGE_WALKS);
    if (!deploy_first(search, error)) return false;
    const Sandbox *sandbox = search->sandbox;
    bool has_function = false;
    FOR_EACH (target, &sandbox->targets) has_function |= target->function->is_declared;
    if (!deployment_count(search)) execute_nothing(search);
    if (!has_function && (search->subject->rules.needs_targets || !sandbox->properties.count))
        return FAIL(error, "%s has no function to call", search->subject->name);
    search_survey(search);
    CorpusEntry *root = corpus_add(&search->corpus, runner_sequence(&search->runner), 0);
    root->is_lasting = true;
    search->sandbox->overlay.is_rationed = true;
    search->deployments = sequence_copy(&search->arena, (Sequence){root->sequence.items, deployment_count(search)});
    walk_each_test(search);
    return true;
}

Sequence search_deployments(const Search *search) {
    return search->deployments;
}

Sandbox *search_sandbox(Search *search) {
    return search->sandbox;
}

const SearchResults *search_results(Search *search) {
    SearchResults *results = &search->results;
    Sandbox *sandbox = search->sandbox;
    results->effort.trace_seconds = search->triage.replayer->trace_seconds;
    objectives_describe(search);
    results->corpus_size = search->corpus.queue.count;
    results->missing_precompile = sandbox->vm->missing_precompile;
    results->chain = sandbox->overlay.chain;
    results->gaps = sandbox->gaps;
    results->trials = sandbox->trials;
    results->unproved = search->triage.unproved;
    results->unknown_cheatcode = sandbox->cheats.unknown;
    FOR_EACH (target, &sandbox->targets)
        results->tallies[target->function->id].is_target = target->function->is_declared;
    FOR_EACH (check, &sandbox->properties) results->tallies[check->function->id].is_check = true;
    FOR_EACH (check, &sandbox->objectives) results->tallies[check->function->id].is_check = true;
    return results;
}

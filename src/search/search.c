#include "search/execute.h"
#include "search/generate.h"
#include "search/operands.h"
#include "search/walk.h"

enum {
    PATIENCE = 48, // fruitless runs of a branch before it stops reporting, until it is armed again
    DEPLOYMENT_ATTEMPTS = 4000,
    SAVED_FROM_LENGTH = 6, // shorter sequences are run again, which shows what each call depends on

    // The work that each stage of a step gets.
    LAST_CALL_WORK = 96,
    SEQUENCE_WORK = 192,
    WALK_WORK = 128,
    SUITE_WALK_SHARE = 4, // times the rest: a suite's handlers must each get their part of the calls
    REDEPLOYMENT_SHARE = 12,
};

Search *search_new(const Subject *subject, const SearchOptions *options, Error *error) {
    Search *search = NEW(Search);
    search->subject = subject;
    search->options = *options;
    search->random = random_seeded(options->seed);
    search->sandbox = search->runner.sandbox = search->watch.sandbox =
        watch_new_sandbox(subject, options->kinds, error);
    search->docket.lab = search->sandbox ? lab_new(subject, options->kinds, error) : NULL;
    if (!search->docket.lab) {
        search_free(search);
        return NULL;
    }
    search->docket.lab->stop = options->stop;
    search->watch.runner = &search->runner;
    search->watch.kinds = options->kinds;
    search->sandbox->vm->feedback.patience = PATIENCE;
    search->turn_limit = USUAL_TURN_LIMIT;
    search->habits = ARENA_ARRAY(&search->arena, Habits, subject->functions.count);
    search->results.tallies = ARENA_ARRAY(&search->arena, Tally, subject->functions.count);
    search->results.coverage = coverage_new(subject->project);
    dictionary_read_code(&search->dictionary, search->sandbox);
    return search;
}

void search_free(Search *search) {
    if (!search) return;
    lab_free(search->docket.lab);
    docket_free(&search->docket);
    corpus_free(&search->corpus);
    watch_free(&search->watch);
    runner_free(&search->runner);
    sandbox_free(search->sandbox);
    dictionary_free(&search->dictionary);
    coverage_free(&search->results.coverage);
    vector_free(&search->comparisons);
    vector_free(&search->leaves);
    arena_free(&search->scratch);
    arena_free(&search->arena);
    free(search);
}

// Forgets what the last step left, in the runner and in the scratch arena.
static void start_afresh(Search *search, Sequence sequence) {
    runner_restart(&search->runner, sequence);
    arena_reset(&search->scratch);
    search->comparisons.count = 0;
}

void search_offer(Search *search, Sequence sequence) {
    start_afresh(search, sequence_before_last(sequence));
    search->is_importing = true;
    search->turn_limit = INT64_MAX;
    execute_sequence(search, sequence);
    search->turn_limit = USUAL_TURN_LIMIT;
    search->is_importing = false;
}

// Deploys with new arguments. True if that succeeds.
static bool redeploy(Search *search, bool in_the_past) {
    runner_truncate(&search->runner, 0);
    FOR_EACH (contract, &search->subject->deployed) {
        Call call = generate_deployment(search, *contract, in_the_past && !search->runner.calls.count);
        if (!execute_call(search, &call)) return false;
    }
    return true;
}

static bool has_deployment_choices(const Search *search) {
    FOR_EACH (contract, &search->subject->deployed) {
        const AbiFunction *constructor = &(*contract)->abi.constructor;
        if (constructor->inputs->count || constructor->mutability == ABI_PAYABLE) return true;
    }
    return false;
}

static bool explain_no_deployment(const Search *search, Error *error) {
    FOR_EACH (contract, &search->subject->deployed) {
        const Tally *tally = &search->results.tallies[subject_functions(search->subject, *contract).items->id];
        if (tally->calls && tally->calls == tally->reverts)
            return FAIL(error, "%s could not be deployed: its constructor failed%s: %s", (*contract)->name,
                        tally->calls > 1 ? " with every argument and value that was tried" : "", tally->failure);
    }
    return FAIL(error, "the run ended before %s was deployed", search->subject->contract->name);
}

static bool try_deployments(Search *search, size_t attempts, bool in_the_past) {
    for (; attempts && !search_is_over(search); attempts--) {
        start_afresh(search, (Sequence){0});
        if (redeploy(search, in_the_past)) return true;
    }
    return false;
}

static bool deploy(Search *search, Error *error) {
    if (try_deployments(search, has_deployment_choices(search) ? DEPLOYMENT_ATTEMPTS : 1, false)) return true;
    // A constructor may insist on a date that has passed.
    search->is_in_the_past = !search->subject->is_suite && search->sandbox->vm->record.observed & OBSERVED_TIMESTAMP;
    if (search->is_in_the_past && try_deployments(search, DEPLOYMENT_ATTEMPTS, true)) return true;
    if (!search->corpus.queue.count) return explain_no_deployment(search, error);
    Sequence known = {search->corpus.queue.items[0]->sequence.items, deployment_count(search)};
    start_afresh(search, known);
    execute_sequence(search, known);
    return true;
}

bool search_start(Search *search, Error *error) {
    if (!deploy(search, error)) return false;
    const Sandbox *sandbox = search->sandbox;
    bool has_function = false;
    FOR_EACH (target, &sandbox->targets) has_function |= target->function->is_declared;
    if (!has_function) return FAIL(error, "%s has no function to call", search->subject->contract->name);
    if (!deployment_count(search)) execute_nothing(search);
    dictionary_read_code(&search->dictionary, sandbox);
    Entry *root = corpus_add(&search->corpus, runner_sequence(&search->runner), 0);
    root->is_lasting = true;
    return true;
}

// Brings the runner to the entry's last call, runs it, and keeps its comparisons.
static bool load(Search *search, Entry *entry) {
    Runner *runner = &search->runner;
    Sequence prefix = sequence_before_last(entry->sequence);
    search->turn_limit = MAX(USUAL_TURN_LIMIT, 2 * MIN(entry->turns, INT32_MAX));
    if (entry->has_state && runner->calls.count == deployment_count(search))
        runner_restore(runner, prefix, &entry->state);
    if (!execute_logged(search, entry->sequence)) return false;
    const Feedback *feedback = &search->sandbox->vm->feedback;
    FOR_EACH (comparison, &feedback->comparisons) vector_push(&search->comparisons, *comparison);
    if (entry->has_state || !entry->picks || prefix.count < deployment_count(search) + SAVED_FROM_LENGTH) return true;
    if (corpus_has_room(&search->corpus) && runner_seek(runner, prefix) == prefix.count)
        corpus_keep_state(&search->corpus, entry, runner_save(runner));
    return true;
}

static void reset_draft(Draft *draft, const Entry *entry) {
    draft->count = entry->sequence.count;
    draft->focus = draft->count - 1;
    memcpy(draft->items, entry->sequence.items, draft->count * sizeof(Call));
}

static bool has_work_left(const Search *search, uint64_t end) {
    return search->work < end && !search_is_over(search);
}

static void mutate_last_call(Search *search, const Entry *entry, Draft *draft) {
    reset_draft(draft, entry);
    Call original = *draft_call(draft);
    if (runner_seek(&search->runner, sequence_before_last(entry->sequence)) != draft->focus) return;
    for (uint64_t end = search->work + LAST_CALL_WORK; has_work_left(search, end);) {
        *draft_call(draft) = original;
        do {
            if (!mutate(search, draft, REACH_CALL)) return;
        } while (one_in(search, 3));
        runner_truncate(&search->runner, draft->focus);
        execute_call(search, draft_call(draft));
    }
}

static bool may_redeploy(const Search *search) {
    uint64_t work = 0;
    FOR_EACH (contract, &search->subject->deployed)
        work += search->habits[subject_functions(search->subject, *contract).items->id].work;
    return deployment_count(search) && work * REDEPLOYMENT_SHARE < search->work;
}

static void mutate_sequence(Search *search, const Entry *entry, Draft *draft) {
    size_t fixed = deployment_count(search);
    for (uint64_t end = search->work + SEQUENCE_WORK; has_work_left(search, end); search->work++) {
        reset_draft(draft, entry);
        do {
            size_t span = draft->count - fixed;
            draft->focus = draft->count - 1 - below(search, one_in(search, 2) ? span : MIN(span, 2));
            if (one_in(search, 8) && may_redeploy(search)) draft->focus = below(search, fixed);
            mutate(search, draft, REACH_SEQUENCE);
        } while (one_in(search, 3));
        if (execute_sequence(search, draft_sequence(draft)) && one_in(search, 8)) walk(search, 2);
    }
}

// From the entry's end, or from the start of a sequence.
static void take_walks(Search *search, const Entry *entry, uint64_t work) {
    const Subject *subject = search->subject;
    Runner *runner = &search->runner;
    size_t fixed = deployment_count(search), depth = subject->settings.depth;
    if (runner_seek(runner, entry->sequence) < entry->sequence.count && !execute_sequence(search, entry->sequence))
        return;
    uint64_t end = search->work + work;
    for (size_t start = runner->calls.count; has_work_left(search, end); search->work++) {
        if (one_in(search, subject->is_suite ? 3 : 24) || start >= fixed + depth) {
            start = fixed;
            if (has_deployment_choices(search) && may_redeploy(search) && !redeploy(search, search->is_in_the_past))
                return;
        }
        runner_truncate(runner, start);
        start = runner->calls.count;
        bool is_long = subject->is_suite || one_in(search, 64);
        walk(search, is_long ? depth - (start - fixed) : 1 + below(search, 2u << below(search, 4)));
    }
}

bool search_step(Search *search) {
    Entry *entry = corpus_take(&search->corpus);
    uint64_t start = search->work;
    bool has_calls = entry->sequence.count > deployment_count(search);
    start_afresh(search, entry->sequence);
    if (has_calls && load(search, entry)) {
        size_t capacity = MAX(deployment_count(search) + search->subject->settings.depth, entry->sequence.count);
        Draft draft = {arena_take(&search->scratch, capacity * sizeof(Call)), 0, capacity, 0};
        mutate_last_call(search, entry, &draft);
        reset_draft(&draft, entry);
        if (entry->nearest_to && !(entry->picks & (entry->picks - 1))) operands_extrapolate(search, &draft);
        mutate_sequence(search, entry, &draft);
    }
    take_walks(search, entry,
               search->subject->is_suite ? MAX(SUITE_WALK_SHARE * (search->work - start), WALK_WORK) : WALK_WORK);
    corpus_return(&search->corpus, entry, search->work - start + 1);
    return !search_is_over(search);
}

const SearchResults *search_results(Search *search) {
    SearchResults *results = &search->results;
    Sandbox *sandbox = search->sandbox;
    results->corpus_size = search->corpus.queue.count;
    results->missing_precompile = sandbox->vm->missing_precompile;
    results->unknown_cheatcode = sandbox->cheats.unknown_selector;
    FOR_EACH (target, &sandbox->targets)
        results->tallies[target->function->id].is_target = target->function->is_declared;
    return results;
}

#include "campaign/workers.h"

#include "base/clock.h"
#include "base/thread.h"

static const double POSTING_PERIOD = 0.1, IDLE_PERIOD = 0.005;

void workers_init(Workers *workers, const Subject *subject) {
    *workers =
        (Workers){.subject = subject, .lock = PTHREAD_MUTEX_INITIALIZER, .coverage = coverage_new(subject->project)};
    workers->found = ARENA_ARRAY(&workers->arena, Kinds, subject->functions.count);
    exchange_init(&workers->exchange);
}

void workers_free(Workers *workers) {
    FOR_EACH (worker, &workers->threads) {
        search_free(worker->search);
        error_free(&worker->error);
    }
    FOR_EACH (finding, &workers->findings) finding_free(*finding);
    FOR_EACH (advice, &workers->advice) advice_free(advice);
    vector_free(&workers->advice);
    vector_free(&workers->findings);
    vector_free(&workers->threads);
    coverage_free(&workers->coverage);
    exchange_free(&workers->exchange);
    arena_free(&workers->arena);
}

static void share_sequence(void *context, Sequence sequence, Method method) {
    Worker *worker = context;
    exchange_add(&worker->workers->exchange, (Shared){sequence, worker, method});
}

// Under the lock.
static double seconds_of(const Workers *workers) {
    return workers->began ? (workers->ended ? workers->ended : clock_seconds()) - workers->began : 0;
}

void workers_post_finding(Workers *workers, Finding *finding) {
    pthread_mutex_lock(&workers->lock);
    finding->seconds = seconds_of(workers);
    if (finding->severity > SEVERITY_INFO && finding->subject == workers->subject)
        workers->found[finding->function->id].has[finding->kind] = true;
    vector_push(&workers->findings, finding);
    pthread_mutex_unlock(&workers->lock);
}

static void post_finding(void *context, Finding *finding) {
    workers_post_finding(((Worker *)context)->workers, finding);
}

static void post_progress(Worker *worker) {
    const SearchResults *results = search_results(worker->search);
    pthread_mutex_lock(&worker->workers->lock);
    worker->calls = results->calls;
    for (size_t id = 0; id < worker->workers->subject->functions.count; id++)
        worker->tallies[id] = (Tally){.calls = results->tallies[id].calls, .reverts = results->tallies[id].reverts};
    worker->workers->is_counted &= !coverage_merge(&worker->workers->coverage, &results->coverage);
    pthread_mutex_unlock(&worker->workers->lock);
}

static void import(Worker *worker, size_t *cursor) {
    Arena arena = {0};
    for (Shared shared; !worker->workers->stop && exchange_next(&worker->workers->exchange, &arena, cursor, &shared);) {
        if (*cursor <= worker->workers->stored_count)
            search_restore(worker->search, shared.sequence);
        else if (shared.origin != worker)
            search_offer(worker->search, shared.sequence, shared.method);
        arena_free(&arena);
    }
}

void workers_advise(Workers *workers, Advice advice) {
    pthread_mutex_lock(&workers->lock);
    vector_push(&workers->advice, advice);
    workers->advice_count = workers->advice.count;
    pthread_mutex_unlock(&workers->lock);
}

static void take_advice(Worker *worker, size_t *taken) {
    Workers *workers = worker->workers;
    while (*taken < atomic_load_explicit(&workers->advice_count, memory_order_relaxed)) {
        pthread_mutex_lock(&workers->lock);
        Advice advice = workers->advice.items[(*taken)++];
        pthread_mutex_unlock(&workers->lock);
        search_advise(worker->search, &advice);
    }
}

static void post_deployments(Worker *worker) {
    Workers *workers = worker->workers;
    Sequence deployments = search_deployments(worker->search);
    pthread_mutex_lock(&workers->lock);
    if (!workers->deployments) workers->deployments = arena_copy(&workers->arena, &deployments, sizeof deployments);
    pthread_mutex_unlock(&workers->lock);
}

// False once there is no more to do.
static bool take_step(Worker *worker, size_t taken) {
    Workers *workers = worker->workers;
    if (!workers->only_takes_advice) return search_step(worker->search);
    const SearchResults *results = search_results(worker->search);
    return (workers->is_advised || taken < workers->advice_count) &&
           results->calls - results->restored_calls < worker->options.call_limit &&
           thread_wait(IDLE_PERIOD, &workers->stop);
}

static bool has_undeployable_part(Worker *worker) {
    const Tally *tallies = search_results(worker->search)->tallies;
    FOR_EACH (function, &worker->workers->subject->deployed)
        if (tallies[(*function)->id].reverts == tallies[(*function)->id].calls) return true;
    return false;
}

static void work(Worker *worker) {
    Workers *workers = worker->workers;
    pthread_mutex_lock(&workers->lock);
    if (!workers->began) workers->began = clock_seconds();
    pthread_mutex_unlock(&workers->lock);
    size_t cursor = 0, taken = 0;
    import(worker, &cursor);
    if (!search_start(worker->search, &worker->error)) return;
    // Until the search had given up on that part, it dropped each sequence there.
    if (has_undeployable_part(worker)) cursor = 0;
    import(worker, &cursor);
    post_deployments(worker);
    for (double due = 0; take_step(worker, taken);) {
        take_advice(worker, &taken);
        import(worker, &cursor);
        if (clock_seconds() < due) continue;
        post_progress(worker);
        due = clock_seconds() + POSTING_PERIOD;
    }
    search_finish(worker->search);
    post_progress(worker);
}

static void *run_worker(void *context) {
    Worker *worker = context;
    Workers *workers = worker->workers;
    worker->search = search_new(workers->subject, &worker->options, &worker->error);
    if (worker->search) work(worker);
    pthread_mutex_lock(&workers->lock);
    if (!--workers->working) workers->ended = clock_seconds();
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

bool workers_start(Workers *workers, size_t count, SearchOptions options, Error *error) {
    count = MIN(count, options.call_limit);
    workers->stored_count = workers->exchange.count;
    pthread_mutex_lock(&workers->lock);
    for (size_t i = 0; i < count; i++) {
        Tally *tallies = ARENA_ARRAY(&workers->arena, Tally, workers->subject->functions.count);
        vector_push(&workers->threads, (Worker){.workers = workers, .options = options, .tallies = tallies});
    }
    workers->working = count;
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < count; i++) {
        Worker *worker = &workers->threads.items[i];
        worker->options.seed = hash_mix(options.seed, i);
        worker->options.call_limit = options.call_limit / count + (i < options.call_limit % count);
        worker->options.spare_calls = (options.spare_calls + count - 1) / count;
        worker->options.stop = &workers->stop;
        worker->options.on_sequence = share_sequence;
        worker->options.on_finding = post_finding;
        worker->options.context = worker;
        worker->is_running = thread_start(&worker->thread, VM_THREAD_STACK_SIZE, run_worker, worker, error);
        if (!worker->is_running) return false;
    }
    return true;
}

WorkerNews workers_collect(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    WorkerNews news = {.is_done = !workers->working, .seconds = seconds_of(workers), .findings = workers->findings};
    workers->findings = (NewFindings){0};
    FOR_EACH (worker, &workers->threads) news.calls += worker->calls;
    pthread_mutex_unlock(&workers->lock);
    return news;
}

void workers_count_calls(Workers *workers, Tally *tallies) {
    pthread_mutex_lock(&workers->lock);
    FOR_EACH (worker, &workers->threads)
        for (size_t id = 0; id < workers->subject->functions.count; id++) {
            tallies[id].calls += worker->tallies[id].calls;
            tallies[id].reverts += worker->tallies[id].reverts;
        }
    pthread_mutex_unlock(&workers->lock);
}

double workers_seconds(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    double seconds = seconds_of(workers);
    pthread_mutex_unlock(&workers->lock);
    return seconds;
}

static CoverageCounts count_all(const Coverage *coverage) {
    CoverageCounts total = {0};
    FOR_EACH (item, coverage) {
        CoverageCounts counts = coverage_count(item);
        total.instructions += counts.instructions;
        total.instructions_covered += counts.instructions_covered;
        total.branches += counts.branches;
        total.branches_covered += counts.branches_covered;
    }
    return total;
}

CoverageCounts workers_coverage(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    if (!workers->is_counted) workers->counts = count_all(&workers->coverage);
    workers->is_counted = true;
    CoverageCounts counts = workers->counts;
    pthread_mutex_unlock(&workers->lock);
    return counts;
}

void workers_add_coverage(Workers *workers, Coverage *coverage) {
    pthread_mutex_lock(&workers->lock);
    coverage_merge(coverage, &workers->coverage);
    pthread_mutex_unlock(&workers->lock);
}

void workers_join(Workers *workers) {
    workers->stop = true;
    FOR_EACH (worker, &workers->threads)
        if (worker->is_running) pthread_join(worker->thread, NULL);
}

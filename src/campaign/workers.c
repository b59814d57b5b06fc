#include "campaign/workers.h"

#include "base/clock.h"
#include "base/thread.h"

static const double POSTING_PERIOD = 0.1, IDLE_PERIOD = 0.005;

void crew_init(Crew *crew, const Subject *subject) {
    *crew = (Crew){.subject = subject, .lock = PTHREAD_MUTEX_INITIALIZER, .coverage = coverage_new(subject->project)};
    crew->found = ARENA_ARRAY(&crew->arena, Kinds, subject->functions.count);
    exchange_init(&crew->exchange);
}

void crew_free(Crew *crew) {
    FOR_EACH (worker, &crew->workers) {
        search_free(worker->search);
        error_free(&worker->error);
    }
    FOR_EACH (finding, &crew->findings) finding_free(*finding);
    FOR_EACH (advice, &crew->advice) advice_free(advice);
    vector_free(&crew->advice);
    vector_free(&crew->findings);
    vector_free(&crew->workers);
    coverage_free(&crew->coverage);
    exchange_free(&crew->exchange);
    arena_free(&crew->arena);
}

static void share_sequence(void *context, Sequence sequence, Method method) {
    Worker *worker = context;
    exchange_add(&worker->crew->exchange, (Shared){sequence, worker, method});
}

// Under the lock.
static double seconds_of(const Crew *crew) {
    return crew->began ? (crew->ended ? crew->ended : clock_seconds()) - crew->began : 0;
}

void crew_post_finding(Crew *crew, Finding *finding) {
    pthread_mutex_lock(&crew->lock);
    finding->seconds = seconds_of(crew);
    if (finding->severity > SEVERITY_INFO) crew->found[finding->function->id] |= 1u << finding->kind;
    vector_push(&crew->findings, finding);
    pthread_mutex_unlock(&crew->lock);
}

static void post_finding(void *context, Finding *finding) {
    crew_post_finding(((Worker *)context)->crew, finding);
}

static void post_progress(Worker *worker) {
    const SearchResults *results = search_results(worker->search);
    pthread_mutex_lock(&worker->crew->lock);
    worker->calls = results->calls;
    worker->corpus_size = results->corpus_size;
    for (size_t id = 0; id < worker->crew->subject->functions.count; id++)
        worker->tallies[id] = (Tally){.calls = results->tallies[id].calls, .reverts = results->tallies[id].reverts};
    coverage_merge(&worker->crew->coverage, &results->coverage);
    pthread_mutex_unlock(&worker->crew->lock);
}

static void import(Worker *worker, size_t *cursor) {
    for (Shared shared; !worker->crew->stop && exchange_next(&worker->crew->exchange, cursor, &shared);)
        if (shared.origin != worker) search_offer(worker->search, shared.sequence, shared.method);
}

void crew_advise(Crew *crew, Advice advice) {
    pthread_mutex_lock(&crew->lock);
    vector_push(&crew->advice, advice);
    crew->advice_count = crew->advice.count;
    pthread_mutex_unlock(&crew->lock);
}

static void take_advice(Worker *worker, size_t *taken) {
    Crew *crew = worker->crew;
    while (*taken < atomic_load_explicit(&crew->advice_count, memory_order_relaxed)) {
        pthread_mutex_lock(&crew->lock);
        Advice advice = crew->advice.items[(*taken)++];
        pthread_mutex_unlock(&crew->lock);
        search_advise(worker->search, &advice);
    }
}

static void post_deployments(Worker *worker) {
    Crew *crew = worker->crew;
    Sequence deployments = search_deployments(worker->search);
    pthread_mutex_lock(&crew->lock);
    if (!crew->deployments) crew->deployments = arena_copy(&crew->arena, &deployments, sizeof deployments);
    pthread_mutex_unlock(&crew->lock);
}

// False once there is no more to do.
static bool take_step(Worker *worker, size_t taken) {
    Crew *crew = worker->crew;
    if (!crew->only_takes_advice) return search_step(worker->search);
    return (crew->is_advised || taken < crew->advice_count) &&
           search_results(worker->search)->calls < worker->options.call_limit && thread_wait(IDLE_PERIOD, &crew->stop);
}

static bool has_undeployable_part(Worker *worker) {
    const Tally *tallies = search_results(worker->search)->tallies;
    FOR_EACH (function, &worker->crew->subject->deployed)
        if (tallies[(*function)->id].reverts == tallies[(*function)->id].calls) return true;
    return false;
}

static void work(Worker *worker) {
    Crew *crew = worker->crew;
    pthread_mutex_lock(&crew->lock);
    if (!crew->began) crew->began = clock_seconds();
    pthread_mutex_unlock(&crew->lock);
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
    post_progress(worker);
}

static void *run_worker(void *context) {
    Worker *worker = context;
    Crew *crew = worker->crew;
    worker->search = search_new(crew->subject, &worker->options, &worker->error);
    if (worker->search) work(worker);
    pthread_mutex_lock(&crew->lock);
    if (!--crew->working) crew->ended = clock_seconds();
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

bool crew_start(Crew *crew, size_t count, SearchOptions options, Error *error) {
    count = MIN(count, options.call_limit);
    pthread_mutex_lock(&crew->lock);
    for (size_t i = 0; i < count; i++) {
        Tally *tallies = ARENA_ARRAY(&crew->arena, Tally, crew->subject->functions.count);
        vector_push(&crew->workers, (Worker){.crew = crew, .options = options, .tallies = tallies});
    }
    crew->working = count;
    pthread_mutex_unlock(&crew->lock);
    for (size_t i = 0; i < count; i++) {
        Worker *worker = &crew->workers.items[i];
        worker->options.seed = hash_mix(options.seed, i);
        worker->options.call_limit = options.call_limit / count + (i < options.call_limit % count);
        worker->options.spare_calls = (options.spare_calls + count - 1) / count;
        worker->options.stop = &crew->stop;
        worker->options.on_sequence = share_sequence;
        worker->options.on_finding = post_finding;
        worker->options.context = worker;
        worker->is_running = thread_start(&worker->thread, VM_THREAD_STACK_SIZE, run_worker, worker, error);
        if (!worker->is_running) return false;
    }
    return true;
}

CrewNews crew_collect(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    CrewNews news = {.is_done = !crew->working, .seconds = seconds_of(crew), .findings = crew->findings};
    crew->findings = (Findings){0};
    FOR_EACH (worker, &crew->workers) {
        news.calls += worker->calls;
        news.corpus_size = MAX(news.corpus_size, worker->corpus_size);
    }
    pthread_mutex_unlock(&crew->lock);
    return news;
}

void crew_count_calls(Crew *crew, Tally *tallies) {
    pthread_mutex_lock(&crew->lock);
    FOR_EACH (worker, &crew->workers)
        for (size_t id = 0; id < crew->subject->functions.count; id++) {
            tallies[id].calls += worker->tallies[id].calls;
            tallies[id].reverts += worker->tallies[id].reverts;
        }
    pthread_mutex_unlock(&crew->lock);
}

double crew_seconds(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    double seconds = seconds_of(crew);
    pthread_mutex_unlock(&crew->lock);
    return seconds;
}

CoverageCounts crew_coverage(Crew *crew) {
    CoverageCounts total = {0};
    pthread_mutex_lock(&crew->lock);
    FOR_EACH (item, &crew->coverage) {
        CoverageCounts counts = coverage_count(item);
        total.instructions += counts.instructions;
        total.instructions_covered += counts.instructions_covered;
        total.branches += counts.branches;
        total.branches_covered += counts.branches_covered;
    }
    pthread_mutex_unlock(&crew->lock);
    return total;
}

void crew_add_coverage(Crew *crew, Coverage *coverage) {
    pthread_mutex_lock(&crew->lock);
    coverage_merge(coverage, &crew->coverage);
    pthread_mutex_unlock(&crew->lock);
}

void crew_join(Crew *crew) {
    crew->stop = true;
    FOR_EACH (worker, &crew->workers)
        if (worker->is_running) pthread_join(worker->thread, NULL);
}

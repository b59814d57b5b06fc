#include "campaign/adviser.h"

#include "base/thread.h"

static const double WAITING_PERIOD = 0.005;

static void look(void *context, Coverage *coverage, Kinds *found) {
    Workers *workers = ((Adviser *)context)->workers;
    pthread_mutex_lock(&workers->lock);
    coverage_merge(coverage, &workers->coverage);
    memcpy(found, workers->found, workers->subject->functions.count * sizeof *found);
    pthread_mutex_unlock(&workers->lock);
}

static bool next_sequence(void *context, Arena *arena, size_t *cursor, Sequence *sequence) {
    Shared shared;
    if (!exchange_next(&((Adviser *)context)->workers->exchange, arena, cursor, &shared)) return false;
    *sequence = shared.sequence;
    return true;
}

static void advise(void *context, Advice advice) {
    workers_advise(((Adviser *)context)->workers, advice);
}

static void post_finding(void *context, Finding *finding) {
    workers_post_finding(((Adviser *)context)->workers, finding);
}

static void keep_build(void *context, HarnessBuild build) {
    vector_push(&((Adviser *)context)->builds, build);
}

static void *run(void *context) {
    Adviser *adviser = context;
    Workers *workers = adviser->workers;
    const Sequence *deployments = NULL;
    while (!deployments && thread_wait(WAITING_PERIOD, &workers->stop)) {
        pthread_mutex_lock(&workers->lock);
        deployments = workers->deployments;
        pthread_mutex_unlock(&workers->lock);
    }
    if (deployments) {
        adviser->options.deployments = *deployments;
        llm_run(workers->subject, &adviser->options);
    }
    workers->is_advised = adviser->is_writing = false;
    return NULL;
}

bool adviser_start(Adviser *adviser, Workers *workers, Model *model, const SearchOptions *search, const char *out,
                   Error *error) {
    static const Component components[] = {[METHOD_HARNESS] = USE_HARNESS,
                                           [METHOD_SEEDS] = USE_SEEDS,
                                           [METHOD_SCORES] = USE_SCORES,
                                           [METHOD_AGENTS] = USE_AGENTS};
    *adviser = (Adviser){.workers = workers,
                         .options = {.model = model,
                                     .kinds = search->kinds,
                                     .has_search = !workers->only_takes_advice,
                                     .out = out,
                                     .stop = &workers->stop,
                                     .is_writing = &adviser->is_writing,
                                     .look = look,
                                     .next_sequence = next_sequence,
                                     .on_advice = advise,
                                     .on_finding = post_finding,
                                     .on_build = keep_build,
                                     .context = adviser},
                         .is_writing = true};
    for (Method method = METHOD_HARNESS; method < METHOD_COUNT; method++)
        if (!(search->disabled >> components[method] & 1)) adviser->options.methods |= 1u << method;
    workers->is_advised = true;
    return adviser->is_running = thread_start(&adviser->thread, VM_THREAD_STACK_SIZE, run, adviser, error);
}

void adviser_join(Adviser *adviser, Checklist *checklist) {
    if (adviser->is_running) pthread_join(adviser->thread, NULL);
    FOR_EACH (build, &adviser->builds) {
        vector_push(&checklist->former_subjects, build->suite);
        vector_push(&checklist->harnesses, build->project);
    }
    vector_free(&adviser->builds);
}

#include "campaign/adviser.h"

#include "base/thread.h"

static const double WAITING_PERIOD = 0.005;

static void look(void *context, Coverage *coverage, Kinds *found) {
    Crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    coverage_merge(coverage, &crew->coverage);
    memcpy(found, crew->found, crew->subject->functions.count * sizeof *found);
    pthread_mutex_unlock(&crew->lock);
}

static bool next_sequence(void *context, size_t *cursor, Sequence *sequence) {
    Shared shared;
    if (!exchange_next(&((Crew *)context)->exchange, cursor, &shared)) return false;
    *sequence = shared.sequence;
    return true;
}

static void advise(void *context, Advice advice) {
    crew_advise(context, advice);
}

static void *run(void *context) {
    Adviser *adviser = context;
    Crew *crew = adviser->crew;
    const Sequence *deployments = NULL;
    while (!deployments && thread_wait(WAITING_PERIOD, &crew->stop)) {
        pthread_mutex_lock(&crew->lock);
        deployments = crew->deployments;
        pthread_mutex_unlock(&crew->lock);
    }
    if (deployments) {
        adviser->options.deployments = *deployments;
        counsel_run(crew->subject, &adviser->options);
    }
    crew->is_advised = false;
    return NULL;
}

bool adviser_start(Adviser *adviser, Crew *crew, Model *model, const SearchOptions *search, Error *error) {
    static const Component components[] = {
        [METHOD_SEEDS] = USE_SEEDS, [METHOD_SCORES] = USE_SCORES, [METHOD_AGENTS] = USE_AGENTS};
    *adviser = (Adviser){.crew = crew,
                         .options = {.model = model,
                                     .kinds = search->kinds,
                                     .has_search = !crew->only_takes_advice,
                                     .stop = &crew->stop,
                                     .look = look,
                                     .next_sequence = next_sequence,
                                     .on_advice = advise,
                                     .context = crew}};
    for (Method method = METHOD_SEEDS; method < METHOD_COUNT; method++)
        if (!(search->disabled >> components[method] & 1)) adviser->options.methods |= 1u << method;
    crew->is_advised = true;
    return adviser->is_running = thread_start(&adviser->thread, VM_THREAD_STACK_SIZE, run, adviser, error);
}

void adviser_join(Adviser *adviser) {
    if (adviser->is_running) pthread_join(adviser->thread, NULL);
}

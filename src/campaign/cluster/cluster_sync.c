#include "campaign/cluster/cluster_sync.h"

#include "base/thread.h"

static const double PERIOD = 0.05;

// Tallies stay in the stream, so they thin out. A member that is killed goes uncounted for a fifth of its time at most.
static const double FIRST_TALLY = 0.25, TALLY_GROWTH = 1.25;

static void share(Liaison *liaison, ClusterMessage message) {
    message.subject = liaison->customs.subject;
    replica_add_own(&liaison->cluster->replica, &message);
}

void liaison_share_finding(Liaison *liaison, const Finding *finding) {
    if (!liaison->cluster) return;
    share(liaison, (ClusterMessage){.type = MESSAGE_FINDING,
                                    .sequence = finding->sequence,
                                    .finding = {finding->kind, finding->function, finding->site.pc}});
}

static void share_sequences(Liaison *liaison) {
    for (Shared shared; exchange_next(&liaison->crew->exchange, &liaison->cursor, &shared);)
        if (shared.origin != &liaison->customs)
            share(liaison, (ClusterMessage){.type = MESSAGE_SEQUENCE, .sequence = shared.sequence});
}

static void share_tally(Liaison *liaison, double seconds) {
    Tally *counts = NEW_ARRAY(Tally, liaison->crew->subject->functions.count);
    crew_count_calls(liaison->crew, counts);
    share(liaison, (ClusterMessage){.type = MESSAGE_TALLY,
                                    .tally = {liaison->cluster->member, (uint64_t)(seconds * 1000), counts}});
    liaison->next_tally = seconds * TALLY_GROWTH + FIRST_TALLY;
    free(counts);
}

static void *shuttle(void *context) {
    Liaison *liaison = context;
    share_sequences(liaison);
    for (Finding *finding; (finding = customs_clear(&liaison->customs, &liaison->crew->exchange));)
        crew_post_finding(liaison->crew, finding);
    return NULL;
}

static void *run_liaison(void *context) {
    Liaison *liaison = context;
    while (thread_wait(PERIOD, &liaison->crew->stop)) {
        shuttle(liaison);
        double seconds = crew_seconds(liaison->crew);
        if (seconds >= liaison->next_tally) share_tally(liaison, seconds);
    }
    return NULL;
}

bool liaison_start(Liaison *liaison, Cluster *cluster, Crew *crew, const Report *report, Kinds kinds, Error *error) {
    Customs customs = {.replica = &cluster->replica, .kinds = kinds, .stop = &crew->stop};
    while (report->subjects.items[customs.subject] != crew->subject) customs.subject++;
    *liaison = (Liaison){.cluster = cluster, .crew = crew, .customs = customs, .next_tally = FIRST_TALLY};
    FOR_EACH (reported, &report->findings)
        if (reported->finding->subject == crew->subject) liaison_share_finding(liaison, reported->finding);
    liaison->is_running = thread_run(VM_THREAD_STACK_SIZE, shuttle, liaison, error) &&
                          thread_start(&liaison->thread, VM_THREAD_STACK_SIZE, run_liaison, liaison, error);
    return liaison->is_running;
}

// These are not in the exchange, since nearly every step of a climb would be.
static void share_optima(Liaison *liaison) {
    FOR_EACH (worker, &liaison->crew->workers) {
        Optima optima = worker->search ? search_results(worker->search)->optima : (Optima){0};
        FOR_EACH (optimum, &optima)
            share(liaison, (ClusterMessage){.type = MESSAGE_SEQUENCE, .sequence = optimum->sequence});
    }
}

void liaison_join(Liaison *liaison) {
    if (!liaison->cluster) return;
    if (liaison->is_running) pthread_join(liaison->thread, NULL);
    share_sequences(liaison);
    share_optima(liaison);
    share_tally(liaison, crew_seconds(liaison->crew));
    customs_close(&liaison->customs);
}

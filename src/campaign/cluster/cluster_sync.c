#include "campaign/cluster/cluster_sync.h"

#include "base/thread.h"

static const double PERIOD = 0.05;

// Tallies stay in the stream, so they thin out. A member that is killed goes uncounted for a fifth of its time at most.
static const double FIRST_TALLY = 0.25, TALLY_GROWTH = 1.25;

static void share(ClusterSync *cluster_sync, ClusterMessage message) {
    message.subject = cluster_sync->peer_check.subject;
    replica_add_own(&cluster_sync->cluster->replica, &message);
}

void cluster_sync_share_finding(ClusterSync *cluster_sync, const Finding *finding) {
    if (!cluster_sync->cluster) return;
    share(cluster_sync, (ClusterMessage){.type = MESSAGE_FINDING,
                                         .sequence = finding->sequence,
                                         .finding = {finding->kind, finding->function, finding->site.pc}});
}

static void share_sequences(ClusterSync *cluster_sync) {
    Exchange *exchange = &cluster_sync->workers->exchange;
    Arena arena = {0};
    for (Shared shared; exchange_next(exchange, &arena, &cluster_sync->cursor, &shared); arena_free(&arena))
        if (shared.origin != &cluster_sync->peer_check)
            share(cluster_sync, (ClusterMessage){.type = MESSAGE_SEQUENCE, .sequence = shared.sequence});
}

static void share_tally(ClusterSync *cluster_sync, double seconds) {
    Tally *counts = NEW_ARRAY(Tally, cluster_sync->workers->subject->functions.count);
    workers_count_calls(cluster_sync->workers, counts);
    share(cluster_sync, (ClusterMessage){.type = MESSAGE_TALLY,
                                         .tally = {cluster_sync->cluster->member, (uint64_t)(seconds * 1000), counts}});
    cluster_sync->next_tally = seconds * TALLY_GROWTH + FIRST_TALLY;
    free(counts);
}

static void *shuttle(void *context) {
    ClusterSync *cluster_sync = context;
    share_sequences(cluster_sync);
    for (Finding *finding; (finding = peer_check_clear(&cluster_sync->peer_check, &cluster_sync->workers->exchange));)
        workers_post_finding(cluster_sync->workers, finding);
    return NULL;
}

static void *run_cluster_sync(void *context) {
    ClusterSync *cluster_sync = context;
    while (thread_wait(PERIOD, &cluster_sync->workers->stop)) {
        shuttle(cluster_sync);
        double seconds = workers_seconds(cluster_sync->workers);
        if (seconds >= cluster_sync->next_tally) share_tally(cluster_sync, seconds);
    }
    return NULL;
}

bool cluster_sync_start(ClusterSync *cluster_sync, Cluster *cluster, Workers *workers, const Findings *findings,
                        Kinds kinds, Error *error) {
    PeerCheck peer_check = {.replica = &cluster->replica, .kinds = kinds, .stop = &workers->stop};
    while (cluster->replica.subjects.items[peer_check.subject] != workers->subject) peer_check.subject++;
    *cluster_sync =
        (ClusterSync){.cluster = cluster, .workers = workers, .peer_check = peer_check, .next_tally = FIRST_TALLY};
    FOR_EACH (reported, &findings->list)
        if (reported->finding->subject == workers->subject) cluster_sync_share_finding(cluster_sync, reported->finding);
    cluster_sync->is_running =
        thread_run(VM_THREAD_STACK_SIZE, shuttle, cluster_sync, error) &&
        thread_start(&cluster_sync->thread, VM_THREAD_STACK_SIZE, run_cluster_sync, cluster_sync, error);
    return cluster_sync->is_running;
}

// These are not in the exchange, since nearly every step of a climb would be.
static void share_optima(ClusterSync *cluster_sync) {
    FOR_EACH (worker, &cluster_sync->workers->threads) {
        Optima optima = worker->search ? search_results(worker->search)->optima : (Optima){0};
        FOR_EACH (optimum, &optima)
            share(cluster_sync, (ClusterMessage){.type = MESSAGE_SEQUENCE, .sequence = optimum->sequence});
    }
}

void cluster_sync_join(ClusterSync *cluster_sync) {
    if (!cluster_sync->cluster) return;
    if (cluster_sync->is_running) pthread_join(cluster_sync->thread, NULL);
    share_sequences(cluster_sync);
    share_optima(cluster_sync);
    share_tally(cluster_sync, workers_seconds(cluster_sync->workers));
    peer_check_close(&cluster_sync->peer_check);
}

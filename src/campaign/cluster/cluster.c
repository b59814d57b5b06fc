#include "campaign/cluster/cluster.h"

#include <signal.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "campaign/cluster/identity.h"

// In seconds.
static const double TRADING_PERIOD = 0.2, SHORTEST_RETRY = 0.5, LONGEST_RETRY = 15, LEAVING_TIME = 0.7;

enum { STACK_SIZE = 8 << 20, SEED_BITS = 48 };

static TradeResult get_level(Cluster *cluster, Error *error) {
    TradeResult state = TRADE_MORE;
    while (state == TRADE_MORE) state = mirror_trade(&cluster->mirror, error);
    return state;
}

// An outage gets one warning however its cause changes, and another only if it turns out to be a refusal.
static void trade_and_tell(Cluster *cluster) {
    Error error = {0};
    const char *shown = cluster->mirror.link.address->shown;
    TradeResult state = get_level(cluster, &error);
    if (state > cluster->state && !cluster->is_leaving)
        log_warning("cut off from the cluster %s, and fuzzing on alone until it is back: %s", shown,
                    error_message(&error));
    if (state == TRADE_LEVEL && cluster->state != TRADE_LEVEL) log_progress("Rejoined the cluster %s.", shown);
    cluster->state = state == TRADE_LEVEL ? state : MAX(state, cluster->state);
    error_free(&error);
}

static void *keep_level(void *context) {
    Cluster *cluster = context;
    double pause = TRADING_PERIOD;
    for (bool goes_on = true; goes_on;) {
        goes_on = thread_wait(pause, &cluster->is_leaving);
        double began = clock_seconds();
        trade_and_tell(cluster);
        // Each new try reads the whole stream, which a server that is full or slow must not be asked for all the time.
        double retry = MIN(SHORTEST_RETRY + 3 * (clock_seconds() - began), LONGEST_RETRY);
        pause = cluster->state == TRADE_LEVEL ? TRADING_PERIOD : retry;
    }
    cluster->has_left = true;
    return NULL;
}

// The thread inherits a mask that leaves every signal to the supervisor.
static bool start_thread(Cluster *cluster, Error *error) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    cluster->is_running = thread_start(&cluster->thread, STACK_SIZE, keep_level, cluster, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cluster->is_running;
}

static bool enter(Cluster *cluster, Error *error) {
    Mirror *mirror = &cluster->mirror;
    const char *shown = mirror->link.address->shown;
    if (!mirror->only_reads && file_exists(cluster->unsent) &&
        !replica_load(&cluster->replica, cluster->unsent, mirror->code, error))
        return false;
    if (get_level(cluster, error) != TRADE_LEVEL)
        return FAIL_WITHIN(error, "cannot %s the cluster %s", mirror->only_reads ? "read" : "join", shown);
    if (mirror->only_reads) return true;
    log_progress("Joined the cluster %s, which holds %zu messages.", shown, cluster->replica.list.count);
    return start_thread(cluster, error);
}

Cluster *cluster_join(const Checklist *checklist, uint64_t *seed, const CampaignOptions *options, Error *error) {
    Cluster *cluster = NEW(Cluster);
    replica_init(&cluster->replica, (Subjects){checklist->subjects.items, checklist->subjects.count});
    cluster->member = mirror_new_id();
    cluster->mirror = (Mirror){.link = {.address = &options->cluster, .stop = &cluster->stop},
                               .replica = &cluster->replica,
                               .code = identity_of(checklist, options),
                               .only_reads = options->only_merges};
    cluster->unsent = arena_printf(&cluster->arena, "%s/cluster/%s.jsonl", options->out, options->cluster.name);
    if (!options->only_merges) *seed = hash_mix(*seed, cluster->member) >> (64 - SEED_BITS);
    if (enter(cluster, error)) return cluster;
    cluster_leave(cluster);
    return NULL;
}

static void keep_unsent(Cluster *cluster) {
    Error error = {0};
    if (replica_save(&cluster->replica, cluster->unsent, cluster->mirror.code, &error))
        log_warning(
            "the cluster may lack this run's results: the next run with this --out and --cluster publishes them");
    else
        log_warning("the cluster may lack this run's results: %s", error_message(&error));
    error_free(&error);
}

void cluster_leave(Cluster *cluster) {
    if (!cluster) return;
    if (cluster->is_running) {
        cluster->is_leaving = true;
        thread_wait(LEAVING_TIME, &cluster->has_left);
        cluster->stop = true;
        pthread_join(cluster->thread, NULL);
        if (cluster->state == TRADE_LEVEL)
            file_remove(cluster->unsent);
        else
            keep_unsent(cluster);
    }
    mirror_free(&cluster->mirror);
    replica_free(&cluster->replica);
    arena_free(&cluster->arena);
    free(cluster);
}

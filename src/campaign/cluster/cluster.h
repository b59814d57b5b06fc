// A run's membership of a cluster. A thread of its own does all the talking, so that a server that is slow, hung or
// gone holds nothing up: the rest of the run sees only the replica.
#pragma once

#include "campaign/cluster/mirror.h"
#include "campaign/options.h"
#include "report/checklist.h"

typedef struct Cluster {
    Replica replica;
    uint64_t member; // this run's id

    Mirror mirror;
    const char *unsent; // the file that keeps the replica when a run ends without the server
    TradeResult state;  // after the latest round trip
    pthread_t thread;
    bool is_running;
    atomic_bool is_leaving, has_left, stop;
    Arena arena;
} Cluster;

// Catches up with the options' cluster, or founds it, and makes the seed one of this member's own. The
// subjects must be chosen, and the output folder locked. With `only_merges`, it takes a copy and says nothing, then or
// later.
MUST_USE Cluster *cluster_join(const Checklist *checklist, uint64_t *seed, const CampaignOptions *options,
                               Error *error);

// Publishes what is left, within a second, or else keeps it for the next run. Frees the cluster, which may be null.
void cluster_leave(Cluster *cluster);

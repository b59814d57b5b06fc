// The thread that stands between one subject's workers and the cluster's replica.
#pragma once

#include "campaign/cluster/cluster.h"
#include "campaign/cluster/peer_check.h"
#include "campaign/workers.h"
#include "report/findings.h"

// A zeroed one belongs to no cluster, and does nothing.
typedef struct ClusterSync {
    Cluster *cluster;
    Workers *workers;
    PeerCheck peer_check;
    size_t cursor;     // in the workers' exchange
    double next_tally; // in seconds of fuzzing
    pthread_t thread;
    bool is_running;
} ClusterSync;

// Before the workers start. When it returns, the workers have all that the cluster held, and the cluster has what the
// workers and the findings held.
MUST_USE bool cluster_sync_start(ClusterSync *cluster_sync, Cluster *cluster, Workers *workers,
                                 const Findings *findings, Kinds kinds, Error *error);

// For a finding that has joined the report.
void cluster_sync_share_finding(ClusterSync *cluster_sync, const Finding *finding);

// After workers_join(). Shares the workers' last sequences and counts.
void cluster_sync_join(ClusterSync *cluster_sync);

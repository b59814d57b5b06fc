// The thread that stands between one subject's crew and the cluster's replica.
#pragma once

#include "campaign/cluster/cluster.h"
#include "campaign/cluster/peer_check.h"
#include "campaign/workers.h"

// A zeroed one belongs to no cluster, and does nothing.
typedef struct Liaison {
    Cluster *cluster;
    Crew *crew;
    Customs customs;
    size_t cursor;     // in the crew's exchange
    double next_tally; // in seconds of fuzzing
    pthread_t thread;
    bool is_running;
} Liaison;

// Before the workers start. When it returns, the crew has all that the cluster held, and the cluster has what the crew
// and the report held.
MUST_USE bool liaison_start(Liaison *liaison, Cluster *cluster, Crew *crew, const Report *report, Kinds kinds,
                            Error *error);

// For a finding that has joined the report.
void liaison_share_finding(Liaison *liaison, const Finding *finding);

// After crew_join(). Shares the crew's last sequences and counts.
void liaison_join(Liaison *liaison);

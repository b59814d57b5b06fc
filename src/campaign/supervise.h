// The main thread's part while a subject is searched: it keeps the time, saves, shows progress and takes signals.
#pragma once

#include "campaign/cluster/cluster.h"
#include "report/report.h"

typedef struct Budget {
    double seconds;       // INFINITY if there is no limit
    uint64_t calls;       // UINT64_MAX likewise
    uint64_t spare_calls; // as SearchOptions has them
    bool awaits_harness;  // the seconds do not end it while a model is writing one
} Budget;

typedef enum Ending {
    ENDED_IN_FULL,
    ENDED_BY_FINDING,
    ENDED_BY_SIGNAL,
    ENDED_UNTESTED, // this subject could not be tested; others still may be
    ENDED_BY_FAULT, // nothing more can be done
} Ending;

// Searches one subject and adds the results to the report. The model and the cluster may be null.
// The last two endings fill the error.
Ending supervise(Report *report, Attempt *attempt, Budget budget, Model *model, Cluster *cluster,
                 const CampaignOptions *options, Error *error);

// Plants faults in a project's code, one at a time, and sees which of them its suites catch.
#pragma once

#include "campaign/campaign.h"

typedef struct MutateOptions {
    CampaignOptions campaign; // its time and calls are for a search before any fault is planted
    const char *only;         // files and folders, with commas between; may be null
    uint64_t fault_calls;
    uint64_t least_score; // in percent
} MutateOptions;

// Prints its results and its errors.
ExitStatus campaign_mutate(const MutateOptions *options);

// `assay harness`: writes a suite for a project that has none, tries it, and saves it among the project's tests.
#pragma once

#include "campaign/campaign.h"

typedef struct HarnessOptions {
    CampaignOptions campaign;
    const char *file; // null for the usual place
} HarnessOptions;

ExitStatus campaign_write_harness(const HarnessOptions *options);

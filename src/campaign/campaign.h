// A whole run: load the target, search each of its subjects on every worker, and save and report what was found.
#pragma once

#include "campaign/options.h"

typedef enum ExitStatus { EXIT_CLEAN, EXIT_FINDING, EXIT_ERROR } ExitStatus;

// Each prints its results and its errors. SIGINT and SIGTERM end a campaign early, which it then reports as cut short.
ExitStatus campaign_run(const CampaignOptions *options);

// In place of a run whose command line is wrong: it only removes the last run's reports, as that one would have.
ExitStatus campaign_abandon(const CampaignOptions *options);

typedef struct ReplayOptions {
    const char *target; // null for where the finding says
    ChainRequest chain; // a node for what is not cached, and another block; each may be absent
    Trust trust;
    Grants grants;
    Format format;
} ReplayOptions;

// Runs a saved finding against today's code.
ExitStatus campaign_replay(const char *path, const ReplayOptions *options);

// Runs the sequence in a file, as a person wrote it, and with `saves`, adds it to the corpus.
ExitStatus campaign_run_file(const char *path, bool saves, const CampaignOptions *options);

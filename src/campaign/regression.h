// The findings of earlier runs are replayed before the search, so that none depends on being found again.
#pragma once

#include "campaign/options.h"
#include "report/checklist.h"
#include "report/findings.h"
#include "search/exchange.h"

// Replays each saved finding of the project's code, unless the options leave it out. One that still shows joins the
// findings under its old name, even if today's run does not search what it was found in. One that ran to its end and
// did not show is counted as gone, and any other is named as left out.
MUST_USE bool regression_run(Checklist *checklist, Findings *findings, const CampaignOptions *options, Error *error);

// Adds the sequences of the subject's saved findings, since the search may find a way round a fix, and those of
// its tests.
void regression_seed(const Findings *findings, const Subject *subject, Exchange *exchange);

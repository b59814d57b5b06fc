// The findings of earlier runs are replayed before the search, so that none depends on being found again.
#pragma once

#include "campaign/exchange.h"
#include "report/report.h"

// Replays the subject's saved findings of these kinds. Those that still show join the report under their old names,
// and the rest are counted as fixed. All go to the exchange, since the search may find a way round a fix.
// A file that cannot be read gets a warning.
MUST_USE bool regression_run(Report *report, const Subject *subject, Kinds kinds, Exchange *exchange, Error *error);

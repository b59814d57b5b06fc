// What to test, from what the user named.
#pragma once

#include "campaign/campaign.h"
#include "report/report.h"

// Adds the report's subjects: the named contract's, else every suite, else a folder as a whole, else each contract that
// stands by itself. On a fork, the project, which is the report's, first gains the contracts that are there to test.
MUST_USE bool choose_subjects(Report *report, Project *project, const CampaignOptions *options, Error *error);

// The kinds of bug to look for in one.
Kinds choose_kinds(const Subject *subject, const CampaignOptions *options);

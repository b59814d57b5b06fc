// What to test, from what the user named.
#pragma once

#include "campaign/options.h"
#include "report/report.h"

// Adds the report's subjects, and what it leaves out. They are the named contract's; or else every suite, and an audit
// of the contracts that no suite's sequences can reach. On a fork, the project, which is the report's, first gains the
// contracts that are there to test.
MUST_USE bool choose_subjects(Report *report, Project *project, const CampaignOptions *options, Error *error);

// The kinds of bug to look for in one.
Kinds choose_kinds(const Subject *subject, const CampaignOptions *options);

// False if the options rule out an audit of the contract, or it is a suite.
bool choice_audits(const Report *report, const Contract *contract, const CampaignOptions *options);

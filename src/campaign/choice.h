// What to test, from what the user named.
#pragma once

#include "campaign/options.h"
#include "report/checklist.h"

// Adds the subjects, and what is left out. They are the named contract's or set-up's; or else every suite, and an audit
// of the contracts that no suite's sequences can reach, from the project's best set-up as far as that goes. On a fork,
// the project, which is the checklist's, first gains the contracts that are there to test.
MUST_USE bool choose_subjects(Checklist *checklist, Project *project, const CampaignOptions *options, Error *error);

// The kinds of bug to look for in one.
Kinds choose_kinds(const Subject *subject, const CampaignOptions *options);

// False if the options rule out an audit of the contract, or it is a suite.
bool choice_audits(const Checklist *checklist, const Contract *contract, const CampaignOptions *options);

// True if the list, which may be null, has this name or path, or a folder above it. It has commas between its entries.
bool choice_lists(const char *list, const char *name);

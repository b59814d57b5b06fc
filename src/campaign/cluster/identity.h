// What the members of a cluster must have in common for one's messages to mean the same to another.
#pragma once

#include "campaign/options.h"
#include "report/checklist.h"

// Covers the project's code, the subjects, and the rules that decide what is a finding in each.
// Budgets, seeds and the ways of searching are each member's own.
uint64_t identity_of(const Checklist *checklist, const CampaignOptions *options);

// On a fork, finds what else there is to test: the contracts that the targets call or create.
#pragma once

#include "campaign/campaign.h"
#include "subject/subject.h"

// Adds the contracts at the addresses that the user named to the project.
MUST_USE bool scout_named(Project *project, Error *error);

// Searches the subject briefly, and gives the project the contracts that turn up. True if there were any, which leaves
// every subject of the project out of date.
bool scout_around(Project *project, Subject *subject);

// Lists the project's deployed contracts on the log.
void scout_describe(const Project *project);

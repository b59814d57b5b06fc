// On a fork, finds what else there is to test: the contracts that the targets call or create.
#pragma once

#include "subject/subject.h"

// Adds the contracts at the addresses that the user named to the project.
MUST_USE bool fork_discover_named(Project *project, Error *error);

// Searches the subject briefly, and gives the project the contracts that turn up. True if there were any, which leaves
// every subject of the project out of date.
bool fork_discover_around(Project *project, Subject *subject);

// Lists the project's deployed contracts on the log.
void fork_describe_targets(const Project *project);

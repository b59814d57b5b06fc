// Where a saved finding came from, in terms of today's code: which project, which audit or suite, and what has changed.
#pragma once

#include "store/finding_file.h"

// False if it was found in other code than the project's, which is still there.
bool origin_is_in_project(FindingFile *file, const Project *project);

// A function that can change the contract and that it did not have when the finding was saved, or null.
const char *origin_new_function(const FindingFile *file, const Contract *contract);

// True if it was found with no harness and no set-up.
static inline bool origin_is_audit(const FindingFile *file) {
    return file->deployments || file->scope == SCOPE_CHAIN;
}

// The audit that it was found in, on today's code.
MUST_USE Subject *origin_audit(FindingFile *file, const Project *project, Error *error);

// What may have been its failure, and counts as none under these rules; or null.
const char *origin_lost_failure(FindingFile *file, const Rules *rules);

// 0 if it cannot have come from the suite; otherwise the higher, the surer.
unsigned origin_fit(FindingFile *file, const Project *project, const Rules *rules);

// A saved finding: findings/KIND-CONTRACT-FUNCTION-PC.json, with all that is needed to run it again.
#pragma once

#include "report/report.h"

// Names the finding's file, if it has no name yet, and writes it.
MUST_USE bool finding_file_save(Report *report, ReportedFinding *reported, Error *error);

// Its strings last as long as the document.
typedef struct FindingFile {
    ProjectRequest request;
    const char *subject; // the contract that was fuzzed, as --contract would name it
    Scope scope;
    Addresses met; // the deployed contracts that were targets
    Kind kind;
    Severity severity;
    uint32_t pc;
    const char *entry_contract, *signature;
    json_t *calls, *document;
    bool is_newer; // than this release can read
    Arena arena;
} FindingFile;

MUST_USE bool finding_file_read(FindingFile *file, const char *path, Error *error);
void finding_file_free(FindingFile *file);

// True if it was found in a subject of this name and scope.
bool finding_file_is_about(FindingFile *file, const Subject *subject);

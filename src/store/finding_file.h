// A saved finding: findings/KIND-CONTRACT-FUNCTION-PC.json, with all that is needed to run it again.
#pragma once

#include "report/findings.h"

// Names the finding's file, if it has no name yet, and writes it.
MUST_USE bool finding_file_save(Findings *findings, ReportedFinding *reported, Error *error);

// Its strings last as long as the document.
typedef struct FindingFile {
    ProjectRequest request;
    const char *subject; // the contract that was fuzzed, as --contract would name it
    Scope scope;
    const char *tool;     // whose rules it was found under; null for an audit, and where the file does not say
    const char *check;    // one of those that its campaign was for; may be null
    bool has_rules;       // it says what they were
    const char *attacker; // as --attacker named it; may be null
    Actors actors;        // of an audit
    size_t deployments;   // that its run made; its calls start with them, and may end among them
    Creations set_up, creations;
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

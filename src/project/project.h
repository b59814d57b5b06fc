// Turns what the user points at into contracts, sources and settings.
#pragma once

#include "project/contract.h"
#include "project/memo.h"
#include "project/settings.h"

typedef struct ProjectRequest {
    const char *target;  // a .sol file, a project folder, an artifact .json, or creation code (.bin)
    const char *abi;     // the ABI file for creation code; null to look for NAME.abi beside it
    const char *solc;    // a compiler's version or path; null to follow the pragmas
    const char *config;  // an Echidna or Medusa configuration; null to look for the usual names
    const char *mode;    // Echidna's test mode, over the configuration's; may be null
    const char *profile; // Foundry's; null for $FOUNDRY_PROFILE
} ProjectRequest;

typedef struct Project {
    const char *root;       // absolute
    ProjectRequest request; // its strings must outlast the project
    bool is_folder;
    Contracts contracts;
    Contracts own; // those that the target itself defines: not imported ones, dependencies or scripts
    struct {
        const Source *const *items;
        size_t count;
    } sources;
    Settings settings;
    Strings ignored_settings; // a line for each of forge's that could change a verdict

    Arena arena;       // owns all of the above
    json_t *documents; // an array that keeps the JSON alive
    Memo *memo;
} Project;

// Compiles or reads the target, reporting slow steps on the log. The result is immutable, so threads may share it.
// A compiler's errors are passed on as it gave them.
MUST_USE Project *project_load(const ProjectRequest *request, Error *error);
void project_free(Project *project);

// The contract called "Name" or "path:Name", preferring the target's own. An error lists the candidates.
MUST_USE const Contract *project_find(const Project *project, const char *name, Error *error);

// What project_find() takes for it: its name, after its path if another has that name.
const char *project_name_of(Arena *arena, const Project *project, const Contract *contract);

// The contract whose runtime code this is, or null.
const Contract *project_identify(const Project *project, Bytes deployed);

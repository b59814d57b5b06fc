// The contracts, sources and settings of a target. Once it has subjects it never changes, so threads may share it.
#pragma once

#include "base/vector.h"
#include "chain/chains.h"
#include "project/codegen.h"
#include "project/compiler_options.h"
#include "project/contract.h"
#include "project/memo.h"
#include "project/secrets/secrets.h"
#include "project/solidity/version.h"
#include "project/trust.h"

typedef struct Addresses {
    const Address *items;
    size_t count;
} Addresses;

// Tells which contracts of a Foundry project are wanted, before it is built. `path` starts from the project's root.
typedef struct TestFilter {
    bool (*admits)(void *context, const json_t *forge_config, const char *path, const char *contract); // may be null
    void *context;
} TestFilter;

// What the user lets suites do beyond their project. It comes from the command line, and from nowhere else.
typedef struct Grants {
    bool runs_programs;
    const char *paths[32]; // folders and files that they may read
    size_t path_count;
} Grants;

typedef struct ProjectRequest {
    const char *target;  // a .sol file, a project folder, an artifact .json, or creation code (.bin)
    const char *abi;     // the ABI file for creation code; null to look for NAME.abi beside it
    const char *solc;    // a compiler's version or path; null to follow the pragmas
    const char *config;  // an Echidna or Medusa configuration; null to look for the usual names
    const char *mode;    // Echidna's test mode, over the configuration's; may be null
    const char *profile; // Foundry's, or that of Hardhat's tests; null for the environment's
    Trust trust;
    Codegen codegen;
    CompilerOptions options; // needed only while it is loaded

    // Given either, a Foundry project may be built only in part: those contracts, and all that they can need.
    const char *contract;
    TestFilter tests;

    // For a source that assay wrote, wherever that lies: the folder as a part of which it is compiled. Else null.
    const char *within;
    const atomic_bool *stop; // abandons the build; may be null

    uint64_t depth;   // of a sequence, over the rules' own; 0 if not given
    bool sends_value; // even where the rules would send none
    Grants grants;
    ChainOptions chain;
    // Deployed contracts to test. The target then only gives their artifacts, and may be null.
    Addresses addresses;
} ProjectRequest;

typedef struct Selectors {
    const uint32_t *items;
    size_t count;
} Selectors;

// Code that runs at an address on the forked chain: the account's own or its delegate's, or code behind that.
typedef struct Resident {
    Address address, code_at;
    const Contract *contract;
    bool is_behind;   // the account is a proxy for it
    Selectors routed; // to a diamond's facet; none if all calls are
} Resident;

typedef struct Project {
    const char *root;       // absolute
    ProjectRequest request; // its strings must outlast the project
    const char *path;       // the target, absolute; without one, the root
    bool is_folder;
    bool is_hardhat_3; // with Solidity tests: they run by Foundry's rules, and its sources are called project/PATH
    bool is_partial;   // what the request does not need was left out
    Contracts contracts;
    Contracts own; // those that the target itself defines: not imported ones, dependencies or scripts
    struct {
        const Source *const *items;
        size_t count;
    } sources;
    const json_t *variables, *forge_config; // Foundry's .env and whole configuration, or Hardhat 3's settings for tests
    Version forge_version;          // of the forge that is installed, unless Hardhat 3's tests run; 0 without one
    const char *forge_version_text; // all that it says of that
    const char *out, *built_out;    // a Foundry project's folder for artifacts, and where assay's build has them
    Chains *chains;
    VECTOR(Resident) residents;
    VECTOR(const Contract *) created; // by calls on a fork, and known only by their code

    Arena arena;       // owns all of the above
    json_t *documents; // an array that keeps the JSON alive
    Lazy *lazy;        // a list of all that is made on demand
    Bytes mapping;     // a file in memory, which the sources and contracts may point into
    Memo *memo;
    Secrets *secrets;
} Project;

// One without contracts, for load/load.h to fill.
Project *project_new(const ProjectRequest *request);
void project_free(Project *project);

// Adds a copy of a contract that was not loaded with the rest. It is not one of the project's own.
const Contract *project_add_contract(Project *project, const Contract *contract);

// The contract called "Name" or "path:Name", preferring the target's own. An error lists the candidates.
MUST_USE const Contract *project_find(const Project *project, const char *name, Error *error);

// The contract whose runtime code this is, or null.
const Contract *project_identify(const Project *project, Bytes deployed);

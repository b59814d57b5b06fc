// What the commands have in common: the words that choose the code, what is tested in it, and what fails a run.
#pragma once

#include "cli/command.h"
#include "cli/grant_flags.h"

bool flag_kinds(void *field, const char *value, Error *error);
bool flag_fail_on(void *field, const char *value, Error *error);
bool flag_depth(void *field, const char *value, Error *error);
bool flag_trust(void *field, const char *value, Error *error);

// For a Format: the first takes Markdown too.
bool flag_report_format(void *field, const char *value, Error *error);
bool flag_format(void *field, const char *value, Error *error);

#define FORMAT_FLAG(offset) \
    { "format", "STYLE", "of standard output: text or json; default: text", flag_format, offset }
#define REPORT_FORMAT_FLAG(offset) \
    { "format", "STYLE", "of standard output: text, json or markdown; default: text", flag_report_format, offset }

// The row of every command that may build a project.
#define TRUST_FLAG(offset)                                                                                     \
    {                                                                                                          \
        "trust", "WHAT",                                                                                       \
            "which of the project's own programs may run to build it: none, hardhat or all; default: hardhat", \
            flag_trust, offset                                                                                 \
    }

// Rows for a command's table, which defines FIELD(name) as the offset of that field of its options.
// clang-format off
#define SUBJECT_FLAGS \
    {"contract", "NAME", "the contract or suite; default: every suite, and each contract that none of them deploys", \
     flag_text, FIELD(contract)}, \
    SET_UP_FLAGS, \
    {"abi", "FILE", "the ABI for creation code", flag_text, FIELD(request.abi)}, \
    BUILD_FLAGS, \
    {"config", "FILE", "an Echidna or Medusa configuration; default: one of the usual names", flag_text, \
     FIELD(request.config)}, \
    {"mode", "MODE", "Echidna's test mode: property, assertion, foundry, optimization, overflow or exploration", flag_text, \
     FIELD(request.mode)}, \
    {"fork", "URL", "start from the state of the chain that this JSON-RPC node serves; it is only ever read", \
     flag_text, FIELD(request.chain.request.url)}, \
    {"block", "N", "the block to fork; default: the latest", flag_count, FIELD(request.chain.request.block)}, \
    {"fork-requests", "N", "send the node at most about N requests; default: 20000", flag_count, \
     FIELD(request.chain.request_limit)}, \
    {"fork-rate", "N", "and at most N each second; default: as many as it takes", flag_count, \
     FIELD(request.chain.rate)}, \
    GRANT_FLAGS(FIELD(request.grants)), \
    {"value", NULL, "send ether to a Foundry suite's payable handlers", flag_switch, FIELD(request.sends_value)}, \
    {"no-suites", NULL, "fuzz a project's contracts with the built-in oracles, and leave its suites out", flag_switch, \
     FIELD(ignores_suites)}, \
    {"suites-only", NULL, "run a project's suites, and leave out the contracts that none of them deploys", flag_switch, \
     FIELD(only_suites)}, \
    {"exclude", "NAMES", "leave out these contracts, files or folders, as A,B", flag_text, FIELD(excluded)}, \
    {"kinds", "KINDS", "look only for these kinds of bug, as A,B or `all`; for a suite, default: assertion,property", \
     flag_kinds, FIELD(kinds)}, \
    {"skip-kinds", "KINDS", "do not look for these", flag_kinds, FIELD(skipped)}

#define SET_UP_FLAGS \
    {"setup", "NAME", "audit what this test's setUp() or this script's run() leaves, or `none`; default: the project's best", \
     flag_text, FIELD(set_up)}, \
    {"attacker", "WHO", "that set-up's outsider, by address, label or state variable; default: a new account", \
     flag_text, FIELD(attacker)}

#define BUILD_FLAGS \
    {"solc", "VERSION", "a compiler's version or path; default: what the pragma allows", flag_text, \
     FIELD(request.solc)}, \
    TRUST_FLAG(FIELD(request.trust)), \
    {"profile", "NAME", "Foundry's profile; default: $FOUNDRY_PROFILE", flag_text, FIELD(request.profile)}

#define VERDICT_FLAGS \
    REPORT_FORMAT_FLAG(FIELD(format)), \
    {"require-success", NULL, "exit 2 if a handler, or any other function that is called, never succeeded", flag_switch, \
     FIELD(requires_success)}, \
    {"fail-on", "SEVERITY", "the least that gives exit status 1: info, low, medium, high or never; default: low", \
     flag_fail_on, FIELD(fail_on)}, \
    {"baseline", "FILE", "findings that do not fail the run, as `assay accept` lists them", flag_text, FIELD(baseline)}

#define SEARCH_FLAGS(default_time) \
    {"time", "SECONDS", "fuzzing time, compiling excluded; default: " default_time, flag_seconds, FIELD(seconds)}, \
    {"calls", "N", "stop after N calls", flag_count, FIELD(calls)}, \
    {"seed", "N", "with --jobs 1, --calls and a fresh --out, the same seed gives the same run", flag_number, \
     FIELD(seed)}, \
    {"jobs", "N", "worker threads; default: all cores", flag_jobs, FIELD(jobs)}, \
    {"out", "DIR", "reports, findings and corpus; a later run resumes from it; default: .assay", flag_text, \
     FIELD(out)}, \
    DEPTH_FLAG

#define DEPTH_FLAG \
    {"depth", "N", "calls in one sequence; default: the suite's own, else 128", flag_depth, FIELD(request.depth)}
// clang-format on

// Those of a search, with a random seed.
CampaignOptions subject_flags_defaults(void);

// Parses all the words of such a command, over the defaults that the options hold. They may be the first member of a
// struct with more. If `last` is not null, it gets the last operand, which is no target.
MUST_USE bool subject_flags_parse(const CliCommand *command, CampaignOptions *options, const Invocation *invocation,
                                  const char **last, Error *error);

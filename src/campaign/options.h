// What the user asks of a run.
#pragma once

#include "campaign/cluster/address.h"
#include "llm/model.h"
#include "project/project.h"
#include "report/format.h"
#include "search/components.h"
#include "subject/kind.h"

#define NO_SET_UP "none"

typedef struct CampaignOptions {
    ProjectRequest request;
    const char *contract; // null for the target's default ones
    const char *set_up;   // the test or script to start from, or NO_SET_UP; null for the best
    const char *attacker; // an account of that set-up; null for a new one
    const char *out;
    double seconds; // 0 if not given; likewise the calls
    uint64_t calls;
    uint64_t seed;
    uint64_t jobs;
    bool ignores_suites, only_suites;
    const char *excluded; // names and paths, with commas between; may be null
    const char *import;   // another tool's corpus; may be null
    Kinds kinds;          // to look for; none for the subject's usual ones
    Kinds skipped;        // taken from those
    Components disabled;
    Severity fail_on;     // the least that makes the exit status 1; SEVERITY_COUNT for none
    const char *baseline; // may be null
    bool stops_on_finding, requires_success;
    Format format;
    bool shows_blocked;     // the run shows what is blocked, in place of its reports and its verdict
    uint64_t blocked_limit; // the most places that it then lists
    bool is_verbose;
    ModelOptions model;
    bool only_takes_advice; // no mutation: only the model's proposals are run
    ClusterAddress cluster;
    bool only_merges; // no search: the cluster's work is replayed and reported
} CampaignOptions;

// True if the user has named the one thing to test.
static inline bool options_name_subject(const CampaignOptions *options) {
    return options->contract || (options->set_up && !string_equal(options->set_up, NO_SET_UP));
}

// The flag by which the user asked for suites alone, or null.
static inline const char *options_flag_for_suites(const CampaignOptions *options) {
    if (options->only_suites) return "--suites-only";
    if (options->request.mode) return "--mode";
    return options->request.config ? "--config" : NULL;
}

// True if findings are printed as they come.
static inline bool options_announce(const CampaignOptions *options) {
    return options->format == FORMAT_TEXT && !options->shows_blocked;
}

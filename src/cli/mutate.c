// assay mutate
#include "campaign/mutate.h"

#include "cli/subject_flags.h"

enum { USUAL_SECONDS = 10, USUAL_FAULT_CALLS = 8000 };

#define FIELD(name) offsetof(MutateOptions, campaign.name)

static bool flag_percent(void *field, const char *value, Error *error) {
    return flag_number(field, value, error) && (*(uint64_t *)field <= 100 || FAIL(error, "at most 100"));
}

static const Flag FLAGS[] = {
    SUBJECT_FLAGS,
    SEARCH_FLAGS("10, before any fault is planted"),
    {"only", "PATHS", "plant faults only in these files or folders, as A,B; default: all but tests and dependencies",
     flag_text, offsetof(MutateOptions, only)},
    {"fault-calls", "N", "fuzz each fault that the corpus does not catch for N calls; default: 8000", flag_number,
     offsetof(MutateOptions, fault_calls)},
    {"min-score", "PERCENT", "exit 1 if fewer of the faults are caught", flag_percent,
     offsetof(MutateOptions, least_score)},
    FORMAT_FLAG(FIELD(format)),
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    MutateOptions options = {subject_flags_defaults(), .fault_calls = USUAL_FAULT_CALLS};
    options.campaign.seed = 1; // so that two scores can be compared
    if (!subject_flags_parse(&mutate_command, &options.campaign, invocation, NULL, error)) return EXIT_ERROR;
    if (!options.campaign.seconds && !options.campaign.calls) options.campaign.seconds = USUAL_SECONDS;
    return campaign_mutate(&options);
}

const CliCommand mutate_command = {
    .name = "mutate",
    .operands = "TARGET",
    .summary = "plant faults in the code, and list those that its suites do not notice",
    .details = "TARGET is Solidity with suites: a file or a project. It reads the corpus in --out, and changes nothing "
               "there.\n"
               "Exit status: 0 the faults were judged, 1 the score is under --min-score, 2 the job could not be done.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};

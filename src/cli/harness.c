// assay harness
#include "campaign/harness.h"

#include "cli/model_flags.h"
#include "cli/subject_flags.h"

#define FIELD(name) offsetof(HarnessOptions, campaign.name)

static const Flag FLAGS[] = {
    {"file", "PATH", "where to save it, which must be new; default: NAMEInvariants.t.sol among the project's tests",
     flag_text, offsetof(HarnessOptions, file)},
    {"contract", "NAME", "write it for this contract, which assay deploys; default: those of the set-up", flag_text,
     FIELD(contract)},
    SET_UP_FLAGS,
    BUILD_FLAGS,
    GRANT_FLAGS(FIELD(request.grants)),
    {"calls", "N", "fuzz for N calls to learn the bounds, and again to try the suite; default: by its size", flag_count,
     FIELD(calls)},
    {"out", "DIR", "where its drafts are compiled; default: .assay", flag_text, FIELD(out)},
    MODEL_FLAGS,
    FORMAT_FLAG(FIELD(format)),
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    HarnessOptions options = {subject_flags_defaults(), NULL};
    options.campaign.model = MODEL_DEFAULTS;
    options.campaign.ignores_suites = true;
    if (!subject_flags_parse(&harness_command, &options.campaign, invocation, NULL, error) ||
        !model_flags_check(&options.campaign, invocation->key, error))
        return EXIT_ERROR;
    return campaign_write_harness(&options);
}

const CliCommand harness_command = {
    .name = "harness",
    .operands = "TARGET",
    .summary = "write a Foundry invariant suite for a project that has none",
    .details = "TARGET is Solidity 0.8: a file or a project. With --llm, a model adds handlers, and properties from "
               "the comments.\n"
               "Exit status: 0 it was written, 1 it was written and a property fails, 2 the job could not be done.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};

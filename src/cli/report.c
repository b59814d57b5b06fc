// assay report
#include "cli/subject_flags.h"

#define FIELD(name) offsetof(CampaignOptions, name)

static const Flag FLAGS[] = {
    {"cluster", "URL", "the one that its members were given", flag_text, FIELD(cluster.url)},
    {"out", "DIR", "the merged reports, findings and corpus; default: .assay/merged", flag_text, FIELD(out)},
    SUBJECT_FLAGS,
    VERDICT_FLAGS,
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    CampaignOptions options = {.out = ".assay/merged", .only_merges = true};
    if (!subject_flags_parse(&report_command, &options, invocation, NULL, error)) return campaign_abandon(&options);
    if (options.cluster.url) return campaign_run(&options);
    error_format(error, "report needs --cluster URL");
    return campaign_abandon(&options);
}

const CliCommand report_command = {
    .name = "report",
    .operands = "TARGET",
    .summary = "replay all that a cluster has found, and write one report of it",
    .details = "TARGET and the flags that choose what is tested must be the members'. They may still be running.\n"
               "Exit status: as for fuzz.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};

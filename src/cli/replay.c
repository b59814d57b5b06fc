// assay replay
#include "cli/subject_flags.h"

static const Flag FLAGS[] = {
    {"target", "TARGET", "the code to run it against; default: where it was found", flag_text,
     offsetof(ReplayOptions, target)},
    TRUST_FLAG(offsetof(ReplayOptions, trust)),
    {"fork", "URL", "a node, for a finding on a fork whose state is not cached", flag_text,
     offsetof(ReplayOptions, chain.url)},
    {"block", "N", "run it at this block of that node, as after an upgrade", flag_count,
     offsetof(ReplayOptions, chain.block)},
    GRANT_FLAGS(offsetof(ReplayOptions, grants)),
    REPORT_FORMAT_FLAG(offsetof(ReplayOptions, format)),
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    ReplayOptions options = {0};
    const char *path = command_parse(&replay_command, &options, invocation, error);
    if (path && options.chain.block && !options.chain.url) error_format(error, "--block needs --fork URL");
    return error->text.length ? EXIT_ERROR : campaign_replay(path, &options);
}

const CliCommand replay_command = {
    .name = "replay",
    .operands = "FILE",
    .summary = "run a saved finding against today's code",
    .details = "FILE is one of those in the findings folder of a run's --out.\n"
               "Exit status: 0 it no longer shows, 1 it still shows, 2 it could not be run.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};

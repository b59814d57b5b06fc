// assay replay
#include "cli/command.h"

static const Flag FLAGS[] = {
    {"target", "TARGET", "the code to run it against; default: where it was found", flag_text, 0},
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    const char *target = NULL, *path = command_parse(&replay_command, (void *)&target, invocation, error);
    return path ? campaign_replay(path, target) : EXIT_ERROR;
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

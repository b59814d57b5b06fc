// assay run
#include "cli/subject_flags.h"

typedef struct RunFlags {
    CampaignOptions options;
    bool saves;
} RunFlags;

#define FIELD(name) offsetof(RunFlags, options.name)

static const Flag FLAGS[] = {
    SUBJECT_FLAGS,
    DEPTH_FLAG,
    {"save", NULL, "add the sequence to the corpus, for the search to go on from", flag_switch,
     offsetof(RunFlags, saves)},
    {"out", "DIR", "the folder with that corpus; default: .assay", flag_text, FIELD(out)},
    FORMAT_FLAG(FIELD(format)),
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    RunFlags flags = {.options = subject_flags_defaults()};
    const char *path;
    return subject_flags_parse(&run_command, &flags.options, invocation, &path, error)
               ? campaign_run_file(path, flags.saves, &flags.options)
               : EXIT_ERROR;
}

const CliCommand run_command = {
    .name = "run",
    .operands = "TARGET FILE",
    .summary = "run a sequence that you have written, and print its trace",
    .details = "TARGET is as for `fuzz`. FILE has a call on each line, as findings are printed:\n"
               "  alice: Vault.deposit{value: 1 ether}(5)\n"
               "Exit status: 0 it shows no finding, 1 it shows one, 2 it could not be run.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};

// assay accept
#include "base/log.h"
#include "cli/command.h"
#include "store/baseline_file.h"

typedef struct AcceptFlags {
    const char *baseline, *reason;
} AcceptFlags;

static const Flag FLAGS[] = {
    {"baseline", "FILE", "the baseline to add to; default: assay-baseline.json", flag_text,
     offsetof(AcceptFlags, baseline)},
    {"reason", "TEXT", "why it is acceptable, for whoever reads the baseline", flag_text,
     offsetof(AcceptFlags, reason)},
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    AcceptFlags flags = {.baseline = "assay-baseline.json"};
    Strings findings;
    if (!flags_parse(accept_command.flags, &flags, invocation->words, invocation->arena, &findings, error))
        return EXIT_ERROR;
    if (!findings.count) {
        error_format(error, "accept needs a FILE");
        return EXIT_ERROR;
    }
    Error failure = {0};
    bool is_added = baseline_add(flags.baseline, findings, flags.reason, &failure);
    if (is_added)
        log_progress("Keep %s with the code, and give it to `assay fuzz` as --baseline.", flags.baseline);
    else
        log_error("%s", error_message(&failure));
    error_free(&failure);
    return is_added ? EXIT_CLEAN : EXIT_ERROR;
}

const CliCommand accept_command = {
    .name = "accept",
    .operands = "FILE...",
    .summary = "add findings to a baseline, so that they no longer fail a run",
    .details = "Each FILE is a saved finding, or a report.json for all of its findings above info.\n"
               "Exit status: 0 they were added, 2 they were not.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};

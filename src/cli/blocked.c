// assay blocked
#include "cli/subject_flags.h"

enum { USUAL_SECONDS = 10, USUAL_LIMIT = 15 };

#define FIELD(name) offsetof(CampaignOptions, name)

static const Flag FLAGS[] = {
    SUBJECT_FLAGS,
    SEARCH_FLAGS("10"),
    {"top", "N", "show the N places that hide the most; default: 15", flag_count, FIELD(blocked_limit)},
    FORMAT_FLAG(FIELD(format)),
};

static ExitStatus run(const Invocation *invocation, Error *error) {
    CampaignOptions options = subject_flags_defaults();
    options.shows_blocked = true;
    options.blocked_limit = USUAL_LIMIT;
    if (!subject_flags_parse(&blocked_command, &options, invocation, NULL, error)) return EXIT_ERROR;
    if (!options.seconds && !options.calls) options.seconds = USUAL_SECONDS;
    return campaign_run(&options);
}

const CliCommand blocked_command = {
    .name = "blocked",
    .operands = "TARGET",
    .summary = "show the code that the search does not reach, and what stands in the way",
    .details =
        "TARGET is as for `fuzz`. It goes on from the corpus in --out, and leaves the reports there as they are.\n"
        "Exit status: 0 it was shown, 2 the job could not be done in full.",
    .flags = {FLAGS, COUNT_OF(FLAGS)},
    .run = run,
};

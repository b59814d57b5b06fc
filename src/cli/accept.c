// assay accept
#include "base/log.h"
#include "cli/subject_flags.h"
#include "store/baseline_file.h"

typedef struct AcceptFlags {
    const char *baseline, *reason;
    Format format;
} AcceptFlags;

static const Flag FLAGS[] = {
    {"baseline", "FILE", "the baseline to add to; default: assay-baseline.json", flag_text,
     offsetof(AcceptFlags, baseline)},
    {"reason", "TEXT", "why it is acceptable, for whoever reads the baseline", flag_text,
     offsetof(AcceptFlags, reason)},
    FORMAT_FLAG(offsetof(AcceptFlags, format)),
};

static void print_added(json_t *added) {
    static const char *const fields[] = {"kind", "severity", "contract", "function"};
    Text text = {0};
    const char *fingerprint;
    const json_t *entry;
    json_object_foreach(added, fingerprint, entry) {
        text_add(&text, "Accepted:");
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            text_add(&text, i + 1 < COUNT_OF(fields) ? " " : ".");
            text_add_printable(&text, json_string_at(entry, fields[i]) ?: "");
        }
        text_add(&text, "\n");
    }
    if (!text.length) text_add(&text, "There is no finding above info to accept.\n");
    format_print_text(&text);
}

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
    json_t *added = json_object();
    bool is_added = baseline_add(flags.baseline, findings, flags.reason, added, &failure);
    if (!is_added)
        format_print_error(flags.format == FORMAT_JSON, &failure);
    else if (flags.format == FORMAT_JSON)
        format_print_json(json_pack("{si sO}", "format", 1, "accepted", added));
    else
        print_added(added);
    if (is_added) log_progress("Keep %s with the code, and give it to `assay fuzz` as --baseline.", flags.baseline);
    json_decref(added);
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

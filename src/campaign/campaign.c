#include "campaign/campaign.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "campaign/stored.h"
#include "campaign/supervise.h"
#include "report/json_report.h"
#include "report/terminal.h"
#include "report/verbose.h"

static const double DEFAULT_SECONDS = 60;

static bool explain_no_default(Report *report, const char *target, Error *error) {
    const Contracts *own = &report->project->own;
    FOR_EACH (contract, own)
        if ((*contract)->kind == CONTRACT_CONCRETE && !(*contract)->is_inherited)
            return FAIL(error, "%s has no function to call", (*contract)->name);
    return FAIL(error, "%s holds nothing to deploy: only abstract contracts, interfaces or libraries", target);
}

static void name_passed_over(const Report *report, Contracts chosen) {
    FOR_EACH (own, &report->project->own) {
        bool is_chosen = false;
        FOR_EACH (contract, &chosen) is_chosen |= *contract == *own;
        if (is_chosen || !subject_is_testable(*own) || report->project->settings.dialect != DIALECT_NONE) continue;
        log_progress("%s is tested only as far as the suite calls it; name it with --contract to fuzz it.",
                     (*own)->name);
    }
}

static bool choose_subjects(Report *report, const CampaignOptions *options, Error *error) {
    const Contract *named = options->contract ? project_find(report->project, options->contract, error) : NULL;
    if (options->contract && !named) return false;
    Contracts contracts = named ? (Contracts){&named, 1} : subject_defaults(&report->arena, report->project);
    FOR_EACH (contract, &contracts) {
        Subject *subject = subject_new(report->project, *contract, error);
        if (!subject) return false;
        vector_push(&report->subjects, subject);
    }
    if (!named) name_passed_over(report, contracts);
    return contracts.count || explain_no_default(report, options->request.target, error);
}

// The subjects that are left share what is left.
static Budget budget_for(const Report *report, size_t index, const CampaignOptions *options) {
    const Settings *settings = &report->subjects.items[index]->settings;
    size_t left = report->subjects.count - index;
    Budget budget = {INFINITY, UINT64_MAX};
    if (options->seconds) budget.seconds = MAX(options->seconds - report->seconds, 0) / (double)left;
    if (options->calls) budget.calls = MAX((options->calls - MIN(report->calls, options->calls)) / left, 1);
    if (options->seconds || options->calls) return budget;
    if (settings->timeout) return (Budget){settings->timeout, UINT64_MAX};
    if (settings->runs) return (Budget){INFINITY, settings->runs * settings->depth};
    return (Budget){DEFAULT_SECONDS / (double)report->subjects.count, UINT64_MAX};
}

static void announce(const Subject *subject, Budget budget, const CampaignOptions *options) {
    Text line = {0};
    text_add_escaped(&line, bytes_of_string(subject->contract->name), "");
    if (isfinite(budget.seconds)) text_printf(&line, " for %.10g s", ceil(budget.seconds * 100) / 100);
    if (budget.calls != UINT64_MAX)
        text_printf(&line, " %s %s calls", isfinite(budget.seconds) ? "or" : "for", count_text(budget.calls).text);
    log_progress("Fuzzing %s on %llu thread%s. Ctrl-C stops early.", text_string(&line),
                 (unsigned long long)options->jobs, options->jobs > 1 ? "s" : "");
    text_free(&line);
}

static void explain_rules(const Subject *subject) {
    if (subject->is_suite && subject->settings.dialect == DIALECT_NONE)
        log_progress("It states properties, so only those and its assertions are checked.");
    FOR_EACH (function, &subject->contract->abi.functions)
        if (subject_is_misshapen_property(function))
            log_warning(
                "%s is named like a property but is not checked as one: it must take no arguments and return bool",
                function->signature);
}

static void search_subjects(Report *report, const CampaignOptions *options) {
    for (size_t i = 0; i < report->subjects.count; i++) {
        Error error = {0};
        Budget budget = budget_for(report, i, options);
        announce(report->subjects.items[i], budget, options);
        explain_rules(report->subjects.items[i]);
        Ending ending = supervise(report, report->subjects.items[i], budget, options, &error);
        if (ending >= ENDED_UNTESTED)
            vector_push(&report->failures, arena_string(&report->arena, error_message(&error)));
        error_free(&error);
        if (ending == ENDED_BY_SIGNAL && i + 1 < report->subjects.count)
            vector_push(&report->failures, arena_printf(&report->arena, "stopped with %zu contracts untested",
                                                        report->subjects.count - i - 1));
        if (ending == ENDED_BY_SIGNAL || ending == ENDED_BY_FAULT) return;
    }
}

static bool write_reports(Report *report, Error *error) {
    json_t *document = report_to_json(report);
    bool written = json_write(path_join(&report->arena, report->out, "report.json"), document, error);
    json_decref(document);
    return written;
}

static ExitStatus conclude(Report *report, const CampaignOptions *options, Error *error) {
    report_sort(report);
    bool written = write_reports(report, error);
    terminal_show_findings(report, SEVERITY_LOW, INFINITY);
    if (options->is_verbose) verbose_print(report);
    if (report->findings.count || report->failures.count < report->subjects.count) terminal_print_summary(report);
    FOR_EACH (failure, &report->failures) log_error("%s", *failure);
    if (!written) return EXIT_ERROR;
    if (report_count_at_least(report, SEVERITY_LOW)) return EXIT_FINDING;
    return report->failures.count ? EXIT_ERROR : EXIT_CLEAN;
}

static ExitStatus run_project(const Project *project, const CampaignOptions *options, Error *error) {
    Report report = {.project = project, .out = options->out, .seed = options->seed, .coverage = coverage_new(project)};
    ExitStatus status = EXIT_ERROR;
    int lock = choose_subjects(&report, options, error) ? stored_lock(options->out, error) : -1;
    if (lock >= 0) {
        search_subjects(&report, options);
        status = conclude(&report, options, error);
        close(lock);
    }
    report_free(&report);
    return status;
}

ExitStatus campaign_run(const CampaignOptions *options) {
    Error error = {0};
    Project *project = project_load(&options->request, &error);
    ExitStatus status = project ? run_project(project, options, &error) : EXIT_ERROR;
    if (error.text.length) log_error("%s", error_message(&error));
    error_free(&error);
    if (project) project_free(project);
    return status;
}

#include "campaign/campaign.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "campaign/baseline_file.h"
#include "campaign/choice.h"
#include "campaign/cluster/merge.h"
#include "campaign/outputs.h"
#include "campaign/stored.h"
#include "campaign/supervise.h"
#include "campaign/tested.h"
#include "report/terminal.h"
#include "report/verbose.h"
#include "sandbox/foundry.h"
#include "sandbox/roles.h"

static const double DEFAULT_SECONDS = 60;

// Tests without sequences are soon exhausted, so together they count for no more than one other subject.
static double weight_of(const Report *report, const Subject *subject) {
    size_t tests = 0;
    FOR_EACH (other, &report->subjects) tests += (*other)->scope == SCOPE_TESTS;
    return subject->scope == SCOPE_TESTS ? 1.0 / (double)MAX(tests, 4) : 1;
}

// The subjects that are left share what is left.
static Budget budget_for(const Report *report, size_t index, const CampaignOptions *options) {
    const Settings *settings = &report->subjects.items[index]->settings;
    size_t left = report->subjects.count - index;
    double weight = 0;
    for (size_t i = index; i < report->subjects.count; i++) weight += weight_of(report, report->subjects.items[i]);
    Budget budget = {INFINITY, UINT64_MAX};
    if (options->seconds)
        budget.seconds =
            MAX(options->seconds - report->seconds, 0) * weight_of(report, report->subjects.items[index]) / weight;
    if (options->calls) budget.calls = MAX((options->calls - MIN(report->calls, options->calls)) / left, 1);
    if (options->seconds || options->calls || options->only_takes_advice) return budget;
    // forge's timeout takes the place of its runs; the other tools stop at whichever comes first.
    if (settings->timeout) budget.seconds = settings->timeout;
    if (settings->runs && !(settings->timeout && settings->dialect == DIALECT_FOUNDRY))
        budget.calls = settings->runs * settings->depth;
    if (!settings->timeout && !settings->runs) budget.seconds = DEFAULT_SECONDS / (double)report->subjects.count;
    return budget;
}

static void announce(const Subject *subject, Budget budget, const CampaignOptions *options) {
    Text line = {0};
    text_add_escaped(&line, bytes_of_string(subject->name), "");
    if (isfinite(budget.seconds)) text_printf(&line, " for %.10g s", ceil(budget.seconds * 100) / 100);
    if (budget.calls != UINT64_MAX)
        text_printf(&line, " %s %s call%s", isfinite(budget.seconds) ? "or" : "for", count_text(budget.calls).text,
                    budget.calls == 1 ? "" : "s");
    log_progress("Fuzzing %s on %llu thread%s. Ctrl-C stops early.", text_string(&line),
                 (unsigned long long)options->jobs, options->jobs > 1 ? "s" : "");
    text_free(&line);
}

static void explain_rules(const Subject *subject, Kinds kinds) {
    if (subject->is_suite && subject->settings.checks_properties && !(kinds & 1u << BUG_PROPERTY))
        log_warning("the properties of %s are not checked, since the kind `property` is left out", subject->name);
    if (subject->is_suite && subject->settings.dialect == DIALECT_NONE && kinds == oracle_default_kinds(subject))
        log_progress("It states properties, so only those and its assertions are checked.");
    FOR_EACH (function, &subject->contract->abi.functions)
        if (role_of(&subject->settings, function) == ROLE_MISSHAPEN)
            log_warning(
                "%s is named like a property but is not checked as one: it must take no arguments and return bool",
                function->signature);
}

static void search_subjects(Report *report, Model *model, Cluster *cluster, const CampaignOptions *options) {
    Ending ending = ENDED_IN_FULL;
    for (size_t i = 0; i < report->subjects.count; i++) {
        const Subject *subject = report->subjects.items[i];
        Attempt attempt = {.subject = subject, .kinds = choose_kinds(subject, options)};
        Error error = {0};
        if (ending == ENDED_BY_SIGNAL || ending == ENDED_BY_FAULT) {
            attempt.failure = arena_printf(&report->arena, "the run stopped with %s untested", subject->name);
        } else if (!tested_for_something(subject, attempt.kinds, &error)) {
            attempt.failure = arena_string(&report->arena, error_message(&error));
        } else {
            Budget budget = budget_for(report, i, options);
            announce(subject, budget, options);
            explain_rules(subject, attempt.kinds);
            if (model) model_share(model, report->subjects.count - i);
            ending = supervise(report, &attempt, budget, model, cluster, options, &error);
            if (ending >= ENDED_UNTESTED) attempt.failure = arena_string(&report->arena, error_message(&error));
        }
        vector_push(&report->attempts, attempt);
        error_free(&error);
    }
}

// A suite that skips itself is no failure, as long as another was tested.
static void excuse_skipped(Report *report) {
    if (report_count_failures(report) == report->attempts.count) return;
    FOR_EACH (attempt, &report->attempts) {
        if (!attempt->failure || !foundry_is_skip(attempt->failure)) continue;
        log_warning("%s", attempt->failure);
        attempt->failure = NULL;
        attempt->is_skipped = true;
    }
}

static ExitStatus conclude(Report *report, const CampaignOptions *options, Error *error) {
    excuse_skipped(report);
    report_sort(report);
    bool written = outputs_write(report, options->seconds > 0, error);
    terminal_show_findings(report, report_least_listed(report), INFINITY);
    if (options->is_verbose) verbose_print(report);
    size_t failures = report_count_failures(report);
    if (report->findings.count || report->model || failures < report->subjects.count) terminal_print_summary(report);
    FOR_EACH (attempt, &report->attempts)
        if (attempt->failure) log_error("%s", attempt->failure);
    if (!written) return EXIT_ERROR;
    if (report_count_at_least(report, report->fail_on)) return EXIT_FINDING;
    return failures ? EXIT_ERROR : EXIT_CLEAN;
}

static bool check_paths(const CampaignOptions *options, Error *error) {
    if (options->import && !file_exists(options->import))
        return FAIL(error, "--import: no such file or folder: %s", options->import);
    return file_check_path(options->out, error);
}

static ExitStatus run_project(Report *report, Project *project, Model *model, const CampaignOptions *options,
                              Error *error) {
    report->model = model ? &model->usage : NULL;
    int lock = choose_subjects(report, project, options, error) ? stored_lock(options->out, error) : -1;
    if (lock < 0) return EXIT_ERROR;
    Cluster *cluster = options->cluster.url ? cluster_join(report, options, error) : NULL;
    ExitStatus status = EXIT_ERROR;
    if (cluster || !options->cluster.url) {
        if (options->only_merges)
            merge_subjects(report, cluster, options);
        else
            search_subjects(report, model, cluster, options);
        status = conclude(report, options, error);
    }
    cluster_leave(cluster);
    close(lock);
    return status;
}

ExitStatus campaign_run(const CampaignOptions *options) {
    Error error = {0};
    // These come before the build, which may take minutes.
    json_t *baseline =
        check_paths(options, &error) && options->baseline ? baseline_read(options->baseline, &error) : NULL;
    Model *model = options->model.url && !error.text.length ? model_open(&options->model, &error) : NULL;
    Project *project = error.text.length ? NULL : project_load(&options->request, &error);
    Report report = {.project = project,
                     .out = options->out,
                     .seed = options->seed,
                     .fail_on = options->fail_on,
                     .baseline = baseline};
    ExitStatus status = project ? run_project(&report, project, model, options, &error) : EXIT_ERROR;
    if (error.text.length) log_error("%s", error_message(&error));
    error_free(&error);
    report_free(&report);
    if (project) project_free(project);
    model_close(model);
    json_decref(baseline);
    return status;
}
